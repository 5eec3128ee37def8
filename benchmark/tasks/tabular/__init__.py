"""A user's table of related series: from its file to numbers, and back."""

FOLDS = 5  # each group is held out in one of them
