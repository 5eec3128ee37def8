"""Training, for each kind of task."""
