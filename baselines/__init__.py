"""The contestants: one method per file, found by name."""
