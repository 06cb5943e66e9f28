"""Variables that the operator sets."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from jobs_lint.kinds.training_operator.jobs import TrainingJob
from jobs_lint.kubernetes.pods import Container
from jobs_lint.kubernetes.workloads import PodGroup
from jobs_lint.rule import Node, Problem, Severity, code
from jobs_lint_rules.groups import LAUNCH

if TYPE_CHECKING:
    from jobs_lint.kinds.volcano.jobs import VolcanoJob

_FOR_MPI = ("OMPI_", "I_MPI_", "HYDRA_", "NVIDIA_")


@LAUNCH.rule(Severity.WARNING)
def overridden_env(job: "TrainingJob | VolcanoJob") -> Iterator[Problem]:
    """A container sets a variable that the operator sets too.

    The operator appends its own, and the later one wins, so the value in the manifest is never seen. Which
    variables it sets depends on the job and the release.
    """
    for group in job.groups:
        for container in group.pod.containers:
            yield from _overridden(group, container)


def _overridden(group: PodGroup, container: Container) -> Iterator[Problem]:
    if not container.env.items:
        return
    injected = group.injected_variables(container)
    for item in container.env:
        name = item["name"]
        if name.text in injected and not _may_do_no_harm(name.text, item["value"], injected[name.text].text):
            yield Problem(name, f"the operator replaces {code(name.text)} with its own value", "remove it")


def _may_do_no_harm(name: str, value: Node, injected: str | None) -> bool:
    """Whether the operator's value is, or may be, what the author wants anyway."""
    if name == "PYTHONUNBUFFERED" or value.unknown or "$(" in value.text:
        return True
    if name == "MASTER_PORT":
        return injected in (value.text, None)
    return (name == "MASTER_ADDR" or name.startswith(_FOR_MPI)) and bool(value) and value.text == injected
