"""Image data sets: found in `data_dir` as users have them, decoded once, then memory-mapped."""
