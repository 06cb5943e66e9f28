"""Upper bounds on how many pods some nodes hold. No placement is ever tried, since a failed one proves nothing."""

from collections.abc import Iterator
from typing import NamedTuple

from jobs_lint.scheduling.nodes.fleet import Fleet, Nodes

Size = dict[str, int]  # what one pod asks for

_MOST_PER_NODE = 1024  # a node that holds more is taken to hold any number


class Pods(NamedTuple):
    """Pods of one size, and the nodes that one of them fits."""

    size: Size
    number: int
    nodes: Nodes
    is_one_per_node: bool = False


def levels(pods: Pods, fleet: Fleet, taken: Size | None = None) -> Iterator[Nodes]:
    """The nodes that hold at least one pod, then at least two, and so on, beside what is taken."""
    nodes = pods.nodes
    for number in range(1, (1 if pods.is_one_per_node else _MOST_PER_NODE) + 1):
        for name, amount in pods.size.items():
            nodes &= fleet.offering(name, amount * number + (taken.get(name, 0) if taken else 0))
        if not nodes:
            return
        yield nodes


def room(pods: Pods, fleet: Fleet, taken: Size | None = None) -> int:
    """At most their number."""
    found = 0
    for number, nodes in enumerate(levels(pods, fleet, taken), 1):
        found += fleet.count(nodes)
        if found >= pods.number or number == _MOST_PER_NODE:
            return pods.number
    return found


def scarcest(pods: Pods, fleet: Fleet) -> str:
    """The resource that leaves the least room by itself."""
    return min(pods.size, key=lambda name: room(pods._replace(size={name: pods.size[name]}), fleet))


def room_beside(pods: Pods, others: Pods, fleet: Fleet, *, can_share: bool) -> int:
    """The room that is left once some other pods are placed as well as they can be."""
    if room(pods._replace(nodes=pods.nodes & ~others.nodes), fleet) >= pods.number:
        return pods.number
    at_least = [fleet.everything, *levels(pods, fleet), 0]
    if len(at_least) > _MOST_PER_NODE:
        return pods.number
    free, least_lost = 0, len(at_least)
    for held in range(len(at_least) - 1):
        if not (full := others.nodes & at_least[held] & ~at_least[held + 1]):
            continue
        here = others._replace(nodes=full)
        kept = _most_beside_one(pods.size, held, here, fleet) if can_share else 0
        free += room(here, fleet, _times(pods.size, held)) if kept == held else 0
        least_lost = min(least_lost, held - kept)
    # Each pod that gives way makes room for only so many of the others.
    gain = max(_divided_up(pods.size.get(name, 0), amount) for name, amount in others.size.items())
    lost = max(least_lost, _divided_up(others.number - free, gain if can_share else others.number))
    return min(max(sum(map(fleet.count, at_least[1:])) - lost, 0), pods.number)


def _most_beside_one(size: Size, most: int, others: Pods, fleet: Fleet) -> int:
    return next((kept for kept in range(most, 0, -1) if any(levels(others, fleet, _times(size, kept)))), 0)


def _times(size: Size, number: int) -> Size:
    return {name: amount * number for name, amount in size.items()}


def _divided_up(dividend: int, divisor: int) -> int:
    return -(-dividend // divisor)
