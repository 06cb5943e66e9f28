"""Matters of taste. These rules are off until they are selected."""
