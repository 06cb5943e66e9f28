"""Elastic jobs, and the Master that they do not have."""
