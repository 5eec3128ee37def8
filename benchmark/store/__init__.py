"""Records, weights and checkpoints, and the rule that says which are up to date."""
