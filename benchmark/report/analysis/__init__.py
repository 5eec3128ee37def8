"""From records to summaries, as pure functions."""
