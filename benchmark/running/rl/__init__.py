"""The referee of reinforcement learning: it steps the environments, counts, and scores."""
