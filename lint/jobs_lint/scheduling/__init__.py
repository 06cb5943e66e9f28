"""What the API server and the scheduler would make of a job's pods."""
