"""Where a pod may run in relation to other pods: affinity, anti-affinity, spread and host ports."""

from functools import cached_property
from typing import NamedTuple

from jobs_lint.kubernetes.workloads import PodGroup
from jobs_lint.scheduling.matching import NAME_FIELD, REQUIRED, all_of, label_selector, labels_in
from jobs_lint.scheduling.ports import HostPort, host_ports
from jobs_lint.syntax.nodes import Node


class Separation(NamedTuple):
    """Why two pods cannot share a domain."""

    node: Node
    port: HostPort | None = None  # or else it is anti-affinity


class Topology:
    """Each term is a node with a `topologyKey` and a `labelSelector`."""

    def __init__(self, group: PodGroup) -> None:
        self._group, spec = group, group.pod.spec
        is_scheduled = spec["nodeName"].absent or spec["nodeName"].value == ""

        def terms(listed: Node) -> list[Node]:
            return [term for term in listed if term["topologyKey"].text and is_scheduled]

        self.attractions = terms(spec.get("affinity", "podAffinity", REQUIRED))
        self.repulsions = terms(spec.get("affinity", "podAntiAffinity", REQUIRED))
        spreads = spec["topologySpreadConstraints"]
        self.spreads = [term for term in terms(spreads) if term["whenUnsatisfiable"].text == "DoNotSchedule"]
        self.shows_every_spread = not spreads.open and all(
            term["topologyKey"] and term["whenUnsatisfiable"] for term in spreads
        )
        self.ports = host_ports(group)

    @property
    def required_keys(self) -> list[Node]:
        """A node without one of these labels is passed over."""
        return [term["topologyKey"] for term in (*self.attractions, *self.spreads)]

    def selects(self, term: Node, other: "Topology") -> bool | None:
        """Whether one of this group's terms counts the pods of another group, or its own."""
        if term["labelSelector"].absent:
            return False
        tests = label_selector(term["labelSelector"])
        verdicts = [test.matches(other._labels, is_open=other._may_get(test.key)) for test in tests]
        verdicts += [self._shares_label(key.text, other) for key in term["matchLabelKeys"]]
        is_plain = term["mismatchLabelKeys"].absent and not term["matchLabelKeys"].open
        return all_of([*verdicts, (is_plain and _covers_own_namespace(term)) or None])

    def separations(self, other: "Topology") -> dict[str, Separation]:
        """By the label whose domains they cannot share. Anti-affinity holds both ways."""
        found = {
            term["topologyKey"].text: Separation(term["topologyKey"])
            for one, another in ((other, self), (self, other))
            for term in one.repulsions
            if one.selects(term, another)
        }
        if port := next((port for port in self.ports if any(map(port.clashes_with, other.ports))), None):
            found[NAME_FIELD] = Separation(port.node, port)
        return found

    @cached_property
    def _labels(self) -> dict[str, str | None]:
        return {**labels_in(self._group.pod.labels), **self._group.added_labels}

    def _may_get(self, key: str) -> bool:
        """Controllers add labels with a prefix."""
        return "/" in key or self._group.pod.labels.open or self._group.pod.partial

    def _shares_label(self, key: str, other: "Topology") -> bool | None:
        own, others = self._labels.get(key), other._labels.get(key)
        return None if own is None or others is None else own == others


def has_equal(term: Node, others: list[Node]) -> bool:
    """Whether one of the others says the same."""
    return any(term is other or term.data() == other.data() for other in others)


def _covers_own_namespace(term: Node) -> bool:
    selector, names = term["namespaceSelector"], term["namespaces"]
    return not (names.items or names.open) if selector.absent else not label_selector(selector)
