"""Volcano accepts the job, and then it does not run or end as written."""
