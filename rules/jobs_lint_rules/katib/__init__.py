"""Katib's Experiments, and whether they fit the jobs that they run."""
