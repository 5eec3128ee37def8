"""A file for each command of `npsuite`, and for each action of the workflow."""
