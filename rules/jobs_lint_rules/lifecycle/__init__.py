"""The job does not end, or retry, as written."""
