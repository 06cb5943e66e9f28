"""Whether the roles can share out a queue's flavors within its quota.

Kueue goes through the roles in order, and what it picks depends on what else runs. So a job is only said to be too
large if no choice at all fits.
"""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from jobs_lint.scheduling.kueue.flavors import Flavor
from jobs_lint.scheduling.kueue.needs import Need
from jobs_lint.scheduling.kueue.queues import ClusterQueue, ResourceGroup
from jobs_lint.scheduling.kueue.quotas import Stock

_MOST_STEPS = 2000  # a search that is cut short proves nothing

Usage = Counter[Stock]


class Excess(NamedTuple):
    """Where the choice that comes nearest to fitting is furthest over."""

    stock: Stock
    needs: list[Need]  # the roles that draw on it
    ceiling: int
    has_other_flavors: bool  # which one of these roles could take, and which are too small as well

    @property
    def total(self) -> int:
        return sum(need.total(self.stock.resource) for need in self.needs)


class _Role(NamedTuple):
    need: Need
    choices: list[Usage]  # one for each flavor that it can take


def excesses(queue: ClusterQueue, needs: list[Need]) -> Iterator[Excess]:
    """One for each resource group that is too small. A role that can take none of its flavors is another fault."""
    for group in queue.resource_groups:
        roles = [
            _Role(need, [_usage(need, group, flavor) for flavor in flavors])
            for need in needs
            if not group.is_open and need.draws_on(group) and (flavors := need.usable_flavors(group))
        ]
        # The roles with the least choice go first, which ends most searches at once.
        roles.sort(key=lambda role: sum(_fits(queue, choice) for choice in role.choices))
        if not _may_fit(queue, roles):
            yield _nearest_miss(queue, roles)


def flavors_for(need: Need, group: ResourceGroup, queue: ClusterQueue) -> list[Flavor]:
    """Those that one role could get, if the others took nothing."""
    return [flavor for flavor in need.usable_flavors(group) if _fits(queue, _usage(need, group, flavor))]


def _usage(need: Need, group: ResourceGroup, flavor: Flavor) -> Usage:
    return +Counter({Stock(flavor.name.text, name): need.total(name) for name in need.each if name in group.resources})


def _fits(queue: ClusterQueue, usage: Usage) -> bool:
    return all(amount <= queue.ceiling(stock) for stock, amount in usage.items())


def _may_fit(queue: ClusterQueue, roles: list[_Role]) -> bool:
    pending: list[tuple[int, Usage]] = [(0, Counter())]
    for _ in range(_MOST_STEPS):
        if not pending:
            return False
        placed, usage = pending.pop()
        if placed == len(roles):
            return True
        totals = (usage + choice for choice in roles[placed].choices)
        pending += ((placed + 1, total) for total in totals if _fits(queue, total))
    return True


def _nearest_miss(queue: ClusterQueue, roles: list[_Role]) -> Excess:
    usage: Usage = Counter()

    def share_covered(stock: Stock, more: int = 0) -> float:
        return queue.ceiling(stock) / (usage[stock] + more)

    def room_with(choice: Usage) -> float:
        return min((share_covered(stock, amount) for stock, amount in choice.items()), default=1)

    taken = []
    for role in roles:
        taken.append(max(role.choices, key=room_with))
        usage += taken[-1]
    worst = min(usage, key=share_covered)
    users = [role for role, choice in zip(roles, taken, strict=True) if worst in choice]
    has_others = any(len(role.choices) > 1 for role in users)
    return Excess(worst, [role.need for role in users], int(queue.ceiling(worst)), has_others)
