"""One file per task, found by name, with its budgets in a YAML file beside it."""
