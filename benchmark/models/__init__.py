"""Trained models as users call them: arrays in, forecasts out."""
