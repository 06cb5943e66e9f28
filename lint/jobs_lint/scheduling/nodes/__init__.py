"""Whether the cluster's nodes could take a job. Every doubt is settled in the job's favour."""
