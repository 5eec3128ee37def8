"""The methods' forms for reinforcement learning, one per file."""
