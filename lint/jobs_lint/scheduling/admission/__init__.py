"""What the API server asks of a pod because of its namespace."""
