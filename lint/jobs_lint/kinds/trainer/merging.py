"""Applies a TrainJob's `trainer` to a pod template of its runtime."""

from collections.abc import Collection

from jobs_lint.kubernetes.pods import Pod
from jobs_lint.syntax.amendments import Amendments, mapping_in_place_of, sequence_in_place_of
from jobs_lint.syntax.nodes import Cause, Node
from jobs_lint.targets import Release

# The fields of `trainer`, and those of the container that they are written to.
CONTAINER_FIELDS = {
    "image": "image",
    "command": "command",
    "args": "args",
    "env": "env",
    "resourcesPerNode": "resources",
}


def merged_template(pod: Pod, trainer: Node, fields: Collection[str], release: Release) -> Node:
    """The template with these fields of `trainer` in its `node` container. Each value keeps its own place."""
    container = pod.container("node")
    if not container:
        return pod.node
    amendments = Amendments(Cause.PATCH)
    for field in fields:
        name, given = CONTAINER_FIELDS[field], trainer[field]
        if not given.absent:
            amendments.replace(container.node, name, _combined(name, container.node[name], given, release))
    return amendments.applied_to(pod.node)


def template_without_runtime(trainer: Node) -> Node:
    """What a TrainJob says of its pods by itself. The runtime may add anything."""
    given = {name: trainer[field] for field, name in CONTAINER_FIELDS.items() if not trainer[field].absent}
    containers = sequence_in_place_of(trainer, [mapping_in_place_of(trainer, given, Cause.PATCH)], Cause.PATCH)
    spec = mapping_in_place_of(trainer, {"containers": containers}, Cause.PATCH)
    return mapping_in_place_of(trainer, {"spec": spec}, Cause.PATCH)


def _combined(name: str, base: Node, given: Node, release: Release) -> Node:
    if given.unknown or base.absent:
        return given
    if name == "env":
        replaced = {item["name"].text for item in given}
        kept = [item for item in base if item["name"].text not in replaced]
        return sequence_in_place_of(given, [*kept, *given], base.cause or given.cause)
    if name == "resources" and release >= (2, 3):
        sides = {side: _overlaid(base[side], given[side]) for side in ("limits", "requests")}
        return mapping_in_place_of(given, {**base.fields, **given.fields, **sides})
    return given


def _overlaid(base: Node, given: Node) -> Node:
    if given.absent:
        return base
    if given.unknown or base.absent:
        return given
    return mapping_in_place_of(given, {**base.fields, **given.fields}, base.cause or given.cause)
