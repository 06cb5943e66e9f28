"""Kinds of job that a config file declares."""
