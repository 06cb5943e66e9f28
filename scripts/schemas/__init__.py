"""Writes the bundled schemas from the makers' PyPI packages and our own tables: `python -m scripts.schemas`."""
