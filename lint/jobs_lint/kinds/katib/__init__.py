"""Katib, as of 0.19: Experiments, and the jobs that are their trials."""
