"""Autoscalers that are aimed at training jobs."""
