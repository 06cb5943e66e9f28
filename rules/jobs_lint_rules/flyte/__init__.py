"""Flyte's pytorch tasks."""
