"""Whether the volumes that mounts and devices name are there."""

from collections.abc import Iterator

from jobs_lint.kinds.trainer.jobs import TrainJob
from jobs_lint.kubernetes.pods import Pod
from jobs_lint.rule import Problem, Severity, code, suggest
from jobs_lint_rules._names import (
    DNS_LABEL,
)
from jobs_lint_rules.groups import POD


@POD.rule(Severity.ERROR)
def undefined_volume(pod: Pod) -> Iterator[Problem]:
    """A container mounts a volume that its pod does not define.

    The job is stored and queued, and each of its pods is then refused. A runtime may leave a volume to its
    TrainJob, so the two are checked together.
    """
    if not pod.partial:
        yield from _undefined([pod])


@undefined_volume.also
def _with_its_runtime(job: TrainJob) -> Iterator[Problem]:
    runtime = job.runtime
    # Trainer adds volumes of its own for these frameworks.
    if runtime and runtime.policy["mpi"].absent and runtime.policy["flux"].absent and not job.hides_patches:
        for step in runtime.jobs:
            patches = [pod for names, pod in job.patches if any(name.text == step.name.text for name in names)]
            yield from _undefined([step.pod, *patches])


def _undefined(pods: list[Pod]) -> Iterator[Problem]:
    lists = [pod.spec["volumes"] for pod in pods]
    names = [item["name"] for listed in lists for item in listed]
    supplied = [one for pod in pods for one in pod.supplied_volumes]
    defined = {one if isinstance(one, str) else one.text for one in (*names, *supplied)}
    # A volume with an unknown or invalid name may be the one that is meant.
    if "" in defined or any(listed.open for listed in lists) or any(map(DNS_LABEL, names)):
        return
    for container in (container for pod in pods for container in pod.all_containers):
        for use in (*container.node["volumeMounts"], *container.node["volumeDevices"]):
            if (name := use["name"]).text and name.text not in defined:
                advice = suggest(name.text, (one.text for one in names), "add it under `volumes`, or use")
                yield Problem(name, f"the pod has no volume {code(name.text)}", advice or "add it under `volumes`")
