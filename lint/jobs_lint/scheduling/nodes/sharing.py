"""Whether some of a job's pods could all run on one node."""

from itertools import combinations_with_replacement
from typing import NamedTuple

from jobs_lint.kubernetes.workloads import Workload
from jobs_lint.scheduling.amounts import Amount, Amounts, summed
from jobs_lint.scheduling.gangs import Gang
from jobs_lint.scheduling.matching import NAME_FIELD
from jobs_lint.scheduling.nodes.fitting import Fit, fits_of
from jobs_lint.scheduling.nodes.fleet import HOST_LABEL, union
from jobs_lint.scheduling.nodes.topology import Separation, Topology

_MOST_COMPARED = 16  # beyond so many groups, their terms are not compared


class Crowding(NamedTuple):
    """What the pods ask for together, and no node offers."""

    resource: str
    asked: Amount
    offered: int


def separation_in(gang: Gang) -> Separation | None:
    """What keeps any two of the pods apart. A node may lack any label but its host name."""
    topologies = {group: Topology(group) for group in list(gang)[:_MOST_COMPARED]}
    for one, other in combinations_with_replacement(topologies, 2):
        is_a_pair = one is not other or gang[one].value > 1
        found = topologies[one].separations(topologies[other]) if is_a_pair else {}
        if separation := found.get(HOST_LABEL) or found.get(NAME_FIELD):
            return separation
    return None


def fits_in(job: Workload, gang: Gang) -> list[Fit] | None:
    """None unless the cluster file shows the nodes that each of the pods fits."""
    fits = [fit for fit in fits_of(job, ()) if fit.needs.group in gang and not fit.obstacle]
    return fits if len(fits) == len(gang) else None


def crowding(fits: list[Fit], gang: Gang) -> Crowding | None:
    fleet, nodes = fits[0].fleet, union(fit.nodes for fit in fits)
    asked = summed(_times(fit.needs.requests, gang[fit.needs.group].value) for fit in fits)
    for name in sorted(asked, key=lambda name: "/" not in name):  # a device says it best
        if not nodes & fleet.offering(name, asked[name].value):
            return Crowding(name, asked[name], fleet.most(name, nodes))
    return None


def _times(amounts: Amounts, count: int) -> Amounts:
    return {name: amount.times(count) for name, amount in amounts.items()}
