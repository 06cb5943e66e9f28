"""The places in a pod that name another object."""

from collections.abc import Iterator

from jobs_lint.kubernetes.objects import CLAIM, CONFIG_MAP, PRIORITY_CLASS, RUNTIME_CLASS, SECRET, VOLCANO_QUEUE
from jobs_lint.kubernetes.pods import Container, Pod
from jobs_lint.kubernetes.references import Reference, may_be_true
from jobs_lint.syntax.nodes import Node

_IN_VARIABLES = {"secretKeyRef": SECRET, "configMapKeyRef": CONFIG_MAP}
_IN_SOURCES = {"secretRef": SECRET, "configMapRef": CONFIG_MAP}
_IN_VOLUMES = {"secret": SECRET, "configMap": CONFIG_MAP}


def pod_references(pod: Pod) -> Iterator[Reference]:
    return (reference._replace(holder=pod.spec) for reference in _in_pod(pod))


def container_references(container: Container) -> Iterator[Reference]:
    user = container.resource
    for variable in container.env:
        if "valueFrom" not in variable.fields:
            continue
        for source in variable["valueFrom"].entries:
            if kind := _IN_VARIABLES.get(source.name):
                yield Reference(user, kind, source["name"], source["key"], may_be_true(source["optional"]))
    for source in (entry for item in container.node["envFrom"] for entry in item.entries):
        if kind := _IN_SOURCES.get(source.name):
            yield Reference(user, kind, source["name"], None, may_be_true(source["optional"]))


def mounts_of(pod: Pod, volume: str) -> list[Node]:
    lists = (container.node[field] for container in pod.all_containers for field in ("volumeMounts", "volumeDevices"))
    return [mount for listed in lists for mount in listed if mount["name"].text == volume]


def _in_pod(pod: Pod) -> Iterator[Reference]:
    user, spec = pod.resource, pod.spec
    named = (
        (PRIORITY_CLASS, spec["priorityClassName"]),
        (RUNTIME_CLASS, spec["runtimeClassName"]),
        (VOLCANO_QUEUE, pod.metadata.get("annotations", "scheduling.volcano.sh/queue-name")),
    )
    yield from (Reference(user, kind, name) for kind, name in named if not name.absent)
    yield from (Reference(user, SECRET, item["name"], is_optional=True) for item in spec["imagePullSecrets"])
    for container in pod.all_containers:
        yield from container_references(container)
    for volume in spec["volumes"]:
        if claim := volume["persistentVolumeClaim"]:
            yield Reference(user, CLAIM, claim["claimName"])
        else:
            yield from _in_volume(volume, pod)


def _in_volume(volume: Node, pod: Pod) -> Iterator[Reference]:
    projected = volume.get("projected", "sources")
    sources = [entry for holder in projected.items or [volume] for entry in holder.entries if entry.name != "name"]
    for source in (source for source in sources if source.name in _IN_VOLUMES):
        mounts = mounts_of(pod, volume["name"].text)
        name = source["secretName" if source.name == "secret" and not projected else "name"]
        # The kubelet passes over a volume that no container mounts.
        is_optional = may_be_true(source["optional"]) or not mounts
        whole = Reference(pod.resource, _IN_VOLUMES[source.name], name, None, is_optional)
        keys = [item["key"] for item in source["items"]]
        if _has_all_keys(source) and not projected.open:
            others = [other for other in sources if other is not source]
            keys = [path for mount in mounts if (path := mount["subPath"]) and _is_a_key(path.text, others)]
        yield from [whole._replace(key=key) for key in keys] or [whole]


def _has_all_keys(source: Node) -> bool:
    return not (source["items"].items or source["items"].open)


def _is_a_key(sub_path: str, other_sources: list[Node]) -> bool:
    """False for the volume's top, the kubelet's own `..data`, and a file that another source may supply."""
    first = sub_path.removeprefix("./").partition("/")[0]
    if first in ("", ".") or first.startswith(".."):
        return False
    if any(source["items"].open or not (source["items"].items or source["path"]) for source in other_sources):
        return False
    paths = [holder["path"] for source in other_sources for holder in source["items"].items or [source]]
    return all(path and path.text.removeprefix("./").partition("/")[0] != first for path in paths)
