"""The job is stored, but its pods or services are refused."""
