"""Field facts per release, and the walk that checks a tree against them."""
