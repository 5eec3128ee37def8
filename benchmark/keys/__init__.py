"""The code and the files that a result depends on."""
