"""What kustomize, Flux and Argo CD may still change in a file. Nothing is built: a changed field is unknown."""
