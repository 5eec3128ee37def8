"""How a run is carried out: locks, signals, checkpoints, progress and provenance."""
