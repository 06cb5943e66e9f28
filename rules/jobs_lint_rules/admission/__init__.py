"""The operator refuses the job."""
