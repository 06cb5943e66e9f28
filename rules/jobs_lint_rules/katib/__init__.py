"""A Katib Experiment does not fit the job that it runs."""
