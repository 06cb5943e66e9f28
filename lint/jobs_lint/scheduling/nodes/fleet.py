"""The cluster's nodes, grouped by each label, taint and amount that a job asks about.

A set of nodes is an integer with a bit for each, so a question costs about the same for 5 nodes as for 5,000.
"""

from bisect import bisect_left
from collections.abc import Hashable, Iterable, Sequence
from functools import cache, cached_property, reduce
from itertools import accumulate
from operator import or_
from typing import NamedTuple, TypeVar

from jobs_lint.kubernetes.machines import Machine, Taint
from jobs_lint.kubernetes.quantities import thousandths
from jobs_lint.scheduling.matching import NAME_FIELD, Requirement
from jobs_lint.scheduling.nodes.autoscalers import is_passing, may_have_unseen_nodes
from jobs_lint.scheduling.tolerations import Toleration, tolerates

Nodes = int
K = TypeVar("K", bound=Hashable)

HOST_LABEL = "kubernetes.io/hostname"
_OF_ONE_NODE = (NAME_FIELD, HOST_LABEL)
_ALWAYS_LISTED = ("cpu", "memory", "pods")  # by a kubelet, so a Node without one was written by hand


class Match(NamedTuple):
    sure: Nodes
    possible: Nodes


class _Supply(NamedTuple):
    amounts: list[int]  # ascending
    at_least: list[Nodes]  # for each amount, and then none
    unknown: Nodes


def union(sets: Iterable[Nodes]) -> Nodes:
    return reduce(or_, sets, 0)


class Fleet:
    def __init__(self, machines: Sequence[Machine]) -> None:
        self._machines = [machine for machine in machines if machine.pool_size != 0]
        self.everything = (1 << len(self._machines)) - 1
        self.is_complete = bool(self._machines) and not may_have_unseen_nodes(machines)
        self._pools = _grouped((machine.pool_size,) if machine.pool_size else () for machine in self._machines)
        self.pools = union(self._pools.values())
        self.taints = _grouped((one for one in machine.taints if not is_passing(one)) for machine in self._machines)
        self.resources = sorted({name for machine in self._machines for name in machine.allocatable or ()})
        # Jobs mostly ask the same few questions.
        self.domains, self._supply = cache(self._domains), cache(self._read_supply)
        self.having, self.total = cache(self._having), cache(self._total)
        self.barring = cache(self._barring)
        self._matches: dict[Hashable, Match] = {}

    @cached_property
    def label_keys(self) -> list[str]:
        return sorted({key for machine in self._machines for key in machine.labels})

    def count(self, nodes: Nodes) -> int:
        return nodes.bit_count() + sum((size - 1) * (nodes & pools).bit_count() for size, pools in self._pools.items())

    def unsure_of(self, key: str) -> Nodes:
        """A pool's nodes get labels that nobody writes down, from the kubelet, the cloud and device discovery."""
        if key in _OF_ONE_NODE:
            return self.pools
        return self.pools & ~self.having(key) if "/" in key else 0

    def is_per_node(self, key: str) -> bool:
        """Whether no two nodes have the same value."""
        return key in _OF_ONE_NODE and len(self.domains(key)) == (self.having(key) & ~self.pools).bit_count()

    def domain_count(self, key: str, nodes: Nodes) -> int:
        if self.is_per_node(key):
            return self.count(nodes & self.having(key))
        unnamed = self.count(nodes & self.having(key) & self.unsure_of(key))
        return unnamed + len(self.values(key, nodes))

    def values(self, key: str, nodes: Nodes) -> list[str]:
        return [value for value, domain in self.domains(key).items() if domain & nodes]

    def matching(self, requirement: Requirement) -> Match:
        if requirement.test not in self._matches:
            self._matches[requirement.test] = self._match(requirement)
        return self._matches[requirement.test]

    def offering(self, resource: str, amount: int) -> Nodes:
        supply = self._supply(resource)
        return supply.at_least[bisect_left(supply.amounts, amount)] | supply.unknown

    def most(self, resource: str, nodes: Nodes) -> int:
        """The largest amount that one of these nodes is known to offer."""
        supply = self._supply(resource)
        beyond = bisect_left(supply.at_least, True, key=lambda larger: not larger & nodes)
        return supply.amounts[beyond - 1] if beyond else 0

    def _domains(self, key: str) -> dict[str, Nodes]:
        """The nodes with each value of a label."""
        return _grouped(_value_of(key, machine) for machine in self._machines)

    def _having(self, key: str) -> Nodes:
        return union(self.domains(key).values()) | (self.pools if key in _OF_ONE_NODE else 0)

    def _barring(self, tolerations: tuple[Toleration, ...]) -> dict[Taint, Nodes]:
        return {taint: nodes for taint, nodes in self.taints.items() if tolerates(tolerations, taint) is False}

    def _match(self, requirement: Requirement) -> Match:
        key, unsure = requirement.key, self.unsure_of(requirement.key)
        domains = self.domains(key)
        if requirement.operator in ("In", "NotIn") and requirement.values is not None:
            listed = union(domains.get(value, 0) for value in requirement.values)
            sure = (listed if requirement.operator == "In" else self.everything & ~listed) & ~unsure
            return Match(sure, sure | unsure)
        verdicts = [(requirement.matches({key: value}), nodes) for value, nodes in domains.items()]
        verdicts.append((requirement.matches({}), self.everything & ~self.having(key)))
        sure = union(nodes for verdict, nodes in verdicts if verdict) & ~unsure
        return Match(sure, unsure | union(nodes for verdict, nodes in verdicts if verdict is not False))

    def _read_supply(self, resource: str) -> _Supply:
        groups = _grouped((_amount_of(resource, machine),) for machine in self._machines)
        amounts = sorted(amount for amount in groups if amount is not None)
        at_least = list(accumulate((groups[amount] for amount in reversed(amounts)), or_, initial=0))
        return _Supply(amounts, at_least[::-1], groups.get(None, 0))

    def _total(self, resource: str, nodes: Nodes) -> int | None:
        """None if one of the nodes does not say."""
        amounts, at_least, unknown = self._supply(resource)
        if nodes & unknown:
            return None
        exact = (nodes & at_least[index] & ~at_least[index + 1] for index in range(len(amounts)))
        return sum(amount * self.count(equal) for amount, equal in zip(amounts, exact, strict=True) if equal)


_fleets: list[tuple[Sequence[Machine], Fleet]] = []
_MOST_FLEETS = 16


def fleet_of(machines: Sequence[Machine]) -> Fleet:
    """The same for every job of a cluster."""
    for known, fleet in _fleets:
        if known is machines:
            return fleet
    _fleets[:] = [(machines, Fleet(machines)), *_fleets[:_MOST_FLEETS]]
    return _fleets[0][1]


def _grouped(keys_of_each: Iterable[Iterable[K]]) -> dict[K, Nodes]:
    groups: dict[K, Nodes] = {}
    for position, keys in enumerate(keys_of_each):
        for key in keys:
            groups[key] = groups.get(key, 0) | 1 << position
    return groups


def _value_of(key: str, machine: Machine) -> tuple[str, ...]:
    if machine.pool_size and key in _OF_ONE_NODE:
        return ()
    if key == NAME_FIELD:
        return (machine.name,)
    return (machine.labels[key],) if key in machine.labels else ()


def _amount_of(resource: str, machine: Machine) -> int | None:
    if machine.allocatable is None:
        return None
    if resource in machine.allocatable:
        return thousandths(machine.allocatable[resource])
    return None if resource in _ALWAYS_LISTED or (machine.pool_size and resource == "ephemeral-storage") else 0
