"""Whether a job could start on the cluster that a cluster file describes."""
