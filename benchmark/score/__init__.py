"""Scoring, for each kind of task."""
