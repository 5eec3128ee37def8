"""`npsuite speed`: each piece of work, timed beside what it should beat."""
