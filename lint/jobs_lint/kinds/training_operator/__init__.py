"""The Kubeflow training operator: PyTorchJob and its kin."""
