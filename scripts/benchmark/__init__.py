"""Times jobs-lint against the floor and its peers: `python -m scripts.benchmark`."""
