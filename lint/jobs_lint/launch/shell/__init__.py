"""Evaluates a small subset of the shell. Nothing is run; what is outside the subset is unknown."""
