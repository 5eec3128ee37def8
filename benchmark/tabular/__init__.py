"""A user's table of related series: from its file to numbers, and back."""
