"""Proof that pods which must run together cannot all fit, although each fits alone."""

from collections.abc import Iterator, Sequence
from itertools import combinations, combinations_with_replacement, permutations
from typing import Literal, NamedTuple

from jobs_lint.kubernetes.workloads import Workload
from jobs_lint.scheduling.gangs import gangs_of
from jobs_lint.scheduling.nodes.fitting import Fit, fits_of
from jobs_lint.scheduling.nodes.fleet import Fleet, Nodes, union
from jobs_lint.scheduling.nodes.room import Pods, room, room_beside, scarcest
from jobs_lint.scheduling.nodes.spread import room_when_spread
from jobs_lint.scheduling.nodes.topology import Separation, has_equal
from jobs_lint.syntax.nodes import Node
from jobs_lint.views.numbers import Number

_MOST_COMBINED = 5  # every combination of so many groups is tried
_MOST_COMPARED = 16  # beyond so many groups, their terms are not compared


class Member(NamedTuple):
    fit: Fit
    count_at_once: Number
    nodes: Nodes

    @property
    def pods(self) -> Pods:
        size = {name: amount.value for name, amount in self.fit.needs.requests.items()}
        return Pods(size, self.count_at_once.value, self.nodes)


class Shortfall(NamedTuple):
    # Each node's room in whole pods, one resource summed, pods that are kept apart or spread, or the first
    # member's room beside the second.
    bound: Literal["room", "total", "separation", "spread", "rival"]
    members: list[Member]
    needed: int  # pods, but for a total
    offered: int
    resource: str = ""
    key: str = ""  # the label of a separation or a spread
    separation: Separation | None = None
    term: Node | None = None  # the spread constraint
    attraction: Node | None = None  # the affinity term that keeps them in one domain, which is the best there is

    @property
    def nodes(self) -> Nodes:
        return union(member.nodes for member in self.members)


def shortfalls(job: Workload, exempt: Sequence[str]) -> Iterator[Shortfall]:
    """At most one for each gang. A group that fits no node is a fault of its own."""
    fits = fits_of(job, exempt)
    by_group = {fit.needs.group: fit for fit in fits if not fit.obstacle}
    for gang in gangs_of(job):
        members = [Member(fit, count, fit.nodes) for group, count in gang.items() if (fit := by_group.get(group))]
        if members and (found := _shortfall(members) or next(_by_terms(members, fits), None)):
            yield found


def merged(members: list[Member]) -> Pods:
    """As if each pod were as small as the smallest, and could go wherever any can."""
    each = [member.pods for member in members]
    size = {name: least for name in each[0].size if (least := min(pods.size.get(name, 0) for pods in each))}
    return Pods(size, sum(pods.number for pods in each), union(pods.nodes for pods in each))


def _shortfall(members: list[Member]) -> Shortfall | None:
    """The whole gang comes first, since lowering the count for a part of it would not be enough."""
    fleet = members[0].fit.fleet
    found = (one for part in _parts(members) for one in _bounds(part, fleet))
    return next(found, None) or next(_by_rivals(members, fleet), None)


def _parts(members: list[Member]) -> Iterator[list[Member]]:
    if len(members) <= _MOST_COMBINED:
        for size in range(len(members), 0, -1):
            yield from map(list, combinations(members, size))
        return
    yield members
    for nodes in list(dict.fromkeys(member.nodes for member in members))[:_MOST_COMPARED]:
        yield [member for member in members if not member.nodes & ~nodes]
    yield from ([member] for member in members)


def _bounds(members: list[Member], fleet: Fleet) -> Iterator[Shortfall]:
    pods = merged(members)
    if (held := room(pods, fleet)) < pods.number:
        yield Shortfall("room", members, pods.number, held, scarcest(pods, fleet))
    for key, separation in _separations(members).items():
        held = fleet.domain_count(key, pods.nodes) + room(pods._replace(nodes=pods.nodes & ~fleet.having(key)), fleet)
        if held < pods.number:
            yield Shortfall("separation", members, pods.number, held, key=key, separation=separation)
    if len(members) > 1:
        yield from _by_totals(members, fleet)


def _by_totals(members: list[Member], fleet: Fleet) -> Iterator[Shortfall]:
    for name in dict.fromkeys(name for member in members for name in member.fit.needs.requests):
        users = [member for member in members if name in member.fit.needs.requests]
        needed = sum(user.fit.needs.requests[name].value * user.count_at_once.value for user in users)
        offered = fleet.total(name, union(user.nodes for user in users))
        if offered is not None and offered < needed:
            yield Shortfall("total", users, needed, offered, name)


def _separations(members: list[Member]) -> dict[str, Separation]:
    """Those that hold between every two of the pods."""
    if len(members) > _MOST_COMPARED:
        return {}
    pairs = [
        one.fit.needs.topology.separations(other.fit.needs.topology)
        for one, other in combinations_with_replacement(members, 2)
        if one is not other or one.count_at_once.value > 1
    ]
    return {key: why for key, why in pairs[0].items() if all(key in pair for pair in pairs)} if pairs else {}


def _by_rivals(members: list[Member], fleet: Fleet) -> Iterator[Shortfall]:
    def keeps_apart(one: Member, other: Member) -> bool:
        keys = one.fit.needs.topology.separations(other.fit.needs.topology)
        return any(not (one.nodes | other.nodes) & ~fleet.having(key) for key in keys)

    largest_first = sorted(members, key=lambda member: -member.count_at_once.value)[:_MOST_COMBINED]
    for one, other in permutations(largest_first, 2):
        pods, others = (member.pods._replace(is_one_per_node=keeps_apart(member, member)) for member in (one, other))
        if (held := room_beside(pods, others, fleet, can_share=not keeps_apart(one, other))) < pods.number:
            yield Shortfall("rival", [one, other], pods.number, held)


def _by_terms(members: list[Member], fits: list[Fit]) -> Iterator[Shortfall]:
    if len(fits) > _MOST_COMPARED:
        return
    for member in members:
        topology = member.fit.needs.topology
        for term in topology.attractions[:_MOST_COMPARED]:
            bound = [one for one in members if has_equal(term, one.fit.needs.topology.attractions)]
            yield from _in_one_domain(term, bound, _counted(term, bound, members, fits))
        for term in topology.spreads[:_MOST_COMPARED]:
            bound = [one for one in members if has_equal(term, one.fit.needs.topology.spreads)]
            if _counted(term, bound, members, fits) == bound:
                pods, key = merged(bound), term["topologyKey"].text
                if (held := room_when_spread(term, pods, [one.fit for one in bound])) < pods.number:
                    yield Shortfall("spread", bound, pods.number, held, key=key, term=term)


def _counted(term: Node, bound: list[Member], members: list[Member], fits: list[Fit]) -> list[Member]:
    """Those whose pods a term counts. Empty unless that is certain, and they are all in this gang."""
    verdicts = {
        fit.needs.group: {one.fit.needs.topology.selects(term, fit.needs.topology) for one in bound} for fit in fits
    }
    counted = [member for member in members if verdicts[member.fit.needs.group] == {True}]
    return counted if len(counted) == sum(verdict != {False} for verdict in verdicts.values()) else []


def _in_one_domain(term: Node, bound: list[Member], counted: list[Member]) -> Iterator[Shortfall]:
    """Pods that must be near each other, or near one other pod, all share the domain of the first."""
    leaders = [member for member in counted if member not in bound]
    pod_count = counted[0].fit.needs.group.largest_count if len(counted) == 1 else None
    if not counted or (leaders and not (pod_count and pod_count.value == 1)):
        return
    members, key, fleet = [*leaders, *bound], term["topologyKey"].text, bound[0].fit.fleet
    found, reach = [], merged(members).nodes
    for domain in (*fleet.domains(key).values(), 0):
        if nodes := (domain | fleet.unsure_of(key)) & reach:
            if not (shortfall := _shortfall([member._replace(nodes=member.nodes & nodes) for member in members])):
                return
            found.append(shortfall._replace(attraction=term))
    yield max(found, key=lambda shortfall: shortfall.offered / shortfall.needed)
