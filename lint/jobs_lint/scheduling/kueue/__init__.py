"""What Kueue would make of a job, with no other job in its queues."""
