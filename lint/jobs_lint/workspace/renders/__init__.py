"""Charts and kustomizations, as the real helm and kustomize render them."""
