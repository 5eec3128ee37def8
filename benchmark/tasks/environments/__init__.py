"""Gymnasium environments of the RL tasks. Only a run that steps them imports them."""
