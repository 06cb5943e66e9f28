"""The pods start, and training does not."""
