"""How many pods fit under a hard spread constraint: no domain may get far ahead of the emptiest."""

from functools import lru_cache

from jobs_lint.scheduling.nodes.fitting import Fit, surely_chosen
from jobs_lint.scheduling.nodes.fleet import Fleet, Nodes, union
from jobs_lint.scheduling.nodes.room import Pods, room
from jobs_lint.syntax.nodes import Node
from jobs_lint.views.numbers import number_at


def room_when_spread(term: Node, pods: Pods, fits: list[Fit]) -> int:
    """`fits` are those of the groups that have the constraint, and that it counts."""
    fleet, key, skew = fits[0].fleet, term["topologyKey"].text, term["maxSkew"].integer
    if not skew or fleet.pools or fleet.domain_count(key, pods.nodes) * skew >= pods.number:
        return pods.number
    counted = fleet.everything
    for fit in fits:
        counted &= _surely_counted(term, fit)
    rooms = _rooms(fleet, key, tuple(pods.size.items()), pods.number, pods.nodes)
    emptiest = min((rooms.get(value, 0) for value in fleet.values(key, counted)), default=pods.number)
    if (least := number_at(term["minDomains"])) and len(fleet.domains(key)) < least.value:
        emptiest = 0
    return sum(min(held, emptiest + skew) for held in rooms.values())


def _surely_counted(term: Node, fit: Fit) -> Nodes:
    """By default a domain counts even if its nodes are tainted, or too small."""
    fleet, topology = fit.fleet, fit.needs.topology
    nodes = fleet.everything if topology.shows_every_spread else 0
    for spread in topology.spreads:
        nodes &= fleet.having(spread["topologyKey"].text)
    if term["nodeAffinityPolicy"].text != "Ignore":
        nodes &= surely_chosen(fit.needs.choice, fleet)
    if not (term["nodeTaintsPolicy"].absent or term["nodeTaintsPolicy"].text == "Ignore"):
        nodes &= ~union(fleet.barring(tuple(one for one in fit.needs.tolerations if None not in one)).values())
    return nodes


@lru_cache(maxsize=64)
def _rooms(fleet: Fleet, key: str, size: tuple[tuple[str, int], ...], number: int, nodes: Nodes) -> dict[str, int]:
    domains = fleet.domains(key)
    return {value: room(Pods(dict(size), number, nodes & domains[value]), fleet) for value in fleet.values(key, nodes)}
