"""Kubeflow Trainer: TrainJobs and their runtimes."""
