"""Kubeflow Pipelines and Tangle."""
