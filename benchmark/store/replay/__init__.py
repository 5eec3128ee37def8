"""Replay: a short trace of what code does, which shows whether an edit has changed it."""
