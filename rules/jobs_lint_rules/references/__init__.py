"""What a job names, against what the repository defines."""
