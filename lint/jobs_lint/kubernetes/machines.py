"""A cluster's Nodes, as plain data. They are called machines here, since a node is a YAML value."""

import re
from typing import NamedTuple

from jobs_lint.kubernetes.quantities import quantity
from jobs_lint.syntax.nodes import Node, written
from jobs_lint.targets import Release
from jobs_lint.views.numbers import is_count

COUNT_ANNOTATION = "jobs-lint/count"


class Taint(NamedTuple):
    key: str
    value: str
    effect: str


class Machine(NamedTuple):
    name: str
    labels: dict[str, str]
    taints: tuple[Taint, ...]
    allocatable: dict[str, float] | None  # None if the Node does not say
    release: Release  # of its kubelet; empty if the Node does not say
    pool_size: int | None  # for a Node that is written to stand for a pool: how many there may be
    annotation_keys: tuple[str, ...] = ()


def machine_of(node: Node) -> Machine:
    """Raises ValueError, with the reason, for a Node that cannot be understood."""
    metadata, status = node["metadata"], node["status"]
    version = re.match(r"v?([0-9]{1,3})\.([0-9]{1,3})", status.get("nodeInfo", "kubeletVersion").text)
    return Machine(
        written(metadata["name"]).text,
        {label.name: written(label).text for label in metadata["labels"].entries},
        tuple(Taint(*(written(one[key]).text for key in Taint._fields)) for one in node["spec"]["taints"]),
        _in_service(_amounts(status["allocatable"] or status["capacity"]), status["capacity"]),
        tuple(map(int, version.groups())) if version else (),
        _pool_size(metadata["annotations"][COUNT_ANNOTATION]),
        tuple(metadata["annotations"].fields),
    )


def _amounts(resources: Node) -> dict[str, float] | None:
    amounts = {}
    for entry in resources.entries:
        if (amount := quantity(entry)) is None:
            raise ValueError(f"its {entry.name} is not a quantity")
        amounts[entry.name] = amount
    return amounts or None


def _in_service(amounts: dict[str, float] | None, capacity: Node) -> dict[str, float] | None:
    """While a device plugin restarts, none of its devices is allocatable."""
    stopped = [name for name, amount in (amounts or {}).items() if "/" in name and not amount]
    return amounts and amounts | {name: quantity(capacity[name]) or 0.0 for name in stopped}


def _pool_size(annotation: Node) -> int | None:
    if not annotation:
        return None
    if not is_count(annotation.text):
        raise ValueError(f"its {COUNT_ANNOTATION} is not a whole number")
    return int(annotation.text)
