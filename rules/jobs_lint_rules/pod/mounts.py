"""Mounts and devices, and the volumes that they name."""

from collections.abc import Iterator

from jobs_lint.kinds.trainer import TrainJob
from jobs_lint.kubernetes.pods import Container, Pod
from jobs_lint.rule import Problem, Severity, code, rule, suggest
from jobs_lint_rules._names import (
    DNS_LABEL,
    NO_BACKSTEPS,
    RELATIVE,
)
from jobs_lint_rules._tables import (
    Table,
    at_most_one,
    one_of,
    required,
    when,
)
from jobs_lint_rules.pod.volumes import invalid_volume

_MOUNTS = Table(
    {
        "volumeMounts.*.name|mountPath": required,
        "volumeMounts.*.subPath|subPathExpr": (RELATIVE, NO_BACKSTEPS),
        "volumeMounts.*.mountPropagation": one_of("None", "HostToContainer", "Bidirectional", even_empty=True),
        "volumeMounts.*.recursiveReadOnly": one_of("Disabled", "IfPossible", "Enabled", even_empty=True),
        "volumeDevices.*.name": required,
        "volumeDevices.*.devicePath": (required, NO_BACKSTEPS),
    }
)
_MOUNT_OPTIONS = Table(
    {
        "": (
            at_most_one("subPath", "subPathExpr"),
            when("readOnly", [True], forbids="recursiveReadOnly", negate=True),
            when("mountPropagation", ["HostToContainer", "Bidirectional"], forbids="recursiveReadOnly"),
        )
    }
)


@invalid_volume.also
def _mounts(container: Container) -> Iterator[Problem]:
    yield from _MOUNTS.problems(container.node)
    for mount in (mount for mount in container.node["volumeMounts"] if len(mount.fields) > 2):
        if mount["recursiveReadOnly"].text != "Disabled":
            yield from _MOUNT_OPTIONS.problems(mount)
        privileged = container.node.get("securityContext", "privileged")
        if (both := mount["mountPropagation"]).text == "Bidirectional" and not container.pod.partial:
            if privileged.absent or privileged.value is False:
                yield Problem(both, "`Bidirectional` needs a privileged container", "use `HostToContainer`")
    for name in (device["name"] for device in container.node["volumeDevices"]):
        volume = container.pod.volume(name.text)
        if container.pod.spec["hostUsers"].value is False:
            yield Problem(name, "a pod with `hostUsers: false` cannot have block devices", "remove one of them")
        elif volume and volume["persistentVolumeClaim"].absent and volume["ephemeral"].absent:
            yield Problem(name, f"volume {code(name.text)} is not a claim, so it cannot be a device", "use a claim")
        elif name and any(mount["name"].text == name.text for mount in container.node["volumeMounts"]):
            yield Problem(name, f"volume {code(name.text)} is both a device and a mount", "keep one of them")


@rule(Severity.ERROR)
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
