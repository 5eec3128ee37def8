"""The referee: it owns the data, the clock and the scoring."""
