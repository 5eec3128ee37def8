"""Which record stands for a run: keys, records, weights, replay and publishing."""
