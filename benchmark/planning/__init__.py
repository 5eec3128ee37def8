"""From experiments and options to the runs that are wanted."""
