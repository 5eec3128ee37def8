"""Carrying out runs: locks, signals, checkpoints, progress and provenance."""
