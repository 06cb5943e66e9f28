"""Katib, as of 0.19: Experiments, and the jobs that are their trials."""

from jobs_lint.kinds.katib.experiments import Experiment as Experiment
from jobs_lint.kinds.katib.records import RECORDS as RECORDS
