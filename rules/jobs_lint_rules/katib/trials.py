"""A Katib Experiment does not fit the job that it runs."""

import re
from collections.abc import Iterator

from jobs_lint.kinds.jobset import JobSet
from jobs_lint.kinds.katib import Experiment
from jobs_lint.kinds.training_operator.jobs import TrainingJob
from jobs_lint.kubernetes.workloads import Workload
from jobs_lint.rule import Problem, Severity, code, suggest
from jobs_lint_rules.groups import KATIB

_JOB_CONDITIONS = ("Created", "Running", "Restarting", "Suspended", "Succeeded", "Failed")


@KATIB.rule(Severity.ERROR)
def katib_container_mismatch(experiment: Experiment) -> Iterator[Problem]:
    """`primaryContainerName` names no container of the trial.

    Katib's webhook refuses the trial's pod, while the trial itself shows as Running.
    """
    name, trial = experiment.template["primaryContainerName"], experiment.trial
    is_known = trial.writes_whole_pods and trial.lists_every_group
    is_known = is_known and all(pod.lists_every_container for pod in trial.pods)
    names = {container.name.text: None for pod in trial.pods for container in pod.containers}
    if name and is_known and names and name.text not in names:
        yield Problem(name, f"the trial has no container {code(name.text)}", suggest(name.text, names))


@KATIB.rule(Severity.WARNING)
def katib_condition_mismatch(experiment: Experiment) -> Iterator[Problem]:
    """A trial waits for a condition that its job never reports.

    A batch Job and a TrainJob report `Complete`, and the training operator's jobs `Succeeded`. With the wrong
    one, no trial ever ends.
    """
    trial = experiment.trial
    for field, end in (("successCondition", trial.success_condition), ("failureCondition", "Failed")):
        condition = experiment.template[field]
        found = re.match(r'status\.conditions\.#\(type=="(\w+)"\)', condition.text)
        if found and _never_reports(trial, found[1]):
            message = f"a {trial.kind} never reports the condition {code(found[1])}"
            yield Problem(condition.part(found[1]), message, f"use {code(end)}")


def _never_reports(trial: Workload, condition: str) -> bool:
    if isinstance(trial, TrainingJob):
        return condition not in _JOB_CONDITIONS
    return condition == "Succeeded" and not isinstance(trial, JobSet)
