"""Volcano's Job, as its webhook and its controller complete it."""
