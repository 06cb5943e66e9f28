"""The names that Volcano makes from a job's own."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

from jobs_lint.syntax.nodes import Node

if TYPE_CHECKING:
    from jobs_lint.kinds.volcano.jobs import VolcanoJob


class Suffix(NamedTuple):
    """With it, the job's name may have 63 characters."""

    text: str
    outcome: str  # if it has more


def suffixes(job: "VolcanoJob") -> Iterator[Suffix]:
    for task in (task for task in job.tasks if task.role):
        # The webhook measures with the task's position, and not with its last index.
        yield Suffix(f"-{task.role}-{task.position or 0}", "the webhook refuses the job")
        if "svc" in job.plugins and task.count and task.count.value and task.template.spec["hostname"].absent:
            yield Suffix(f"-{task.role}-{task.count.value - 1}", "a pod's host name is refused")
    if job.spec["volumes"].items:
        yield Suffix("-" + "x" * 12, "the name that each of `spec.volumes` gets is refused")
    if "ray" in job.plugins:
        yield Suffix("-head-svc", "the ray plugin's Service is refused")


def use_without_dots(job: "VolcanoJob") -> tuple[Node, str] | None:
    """What makes the job's name part of a DNS label, and the label's owner."""
    if svc := job.plugins.get("svc"):
        return svc.key, "the svc plugin's Service"
    if ssh := job.plugins.get("ssh"):
        return ssh.key, "the ssh plugin's volume"
    return (job.spec["volumes"], "the volume that each pod gets") if job.spec["volumes"].items else None
