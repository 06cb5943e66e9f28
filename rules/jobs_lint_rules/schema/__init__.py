"""The API server or the SDK's loader refuses the file."""
