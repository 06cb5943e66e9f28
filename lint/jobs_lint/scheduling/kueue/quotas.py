"""The quota that a ClusterQueue or a Cohort writes. What is unknown is as generous as it can be."""

import math
from typing import NamedTuple

from jobs_lint.kubernetes.quantities import UNIT
from jobs_lint.scheduling.amounts import amount_at
from jobs_lint.syntax.nodes import Node

UNLIMITED = math.inf


class Stock(NamedTuple):
    """What quota is counted in."""

    flavor: str
    resource: str


class Quota(NamedTuple):
    nominal: float = 0
    borrowing_limit: float = UNLIMITED
    lending_limit: float = UNLIMITED


class Quotas:
    def __init__(self, spec: Node) -> None:
        groups = spec["resourceGroups"]
        flavors = [flavor for group in groups for flavor in group["flavors"]]
        self.entries = {
            Stock(flavor["name"].text, entry["name"].text): entry for flavor in flavors for entry in flavor["resources"]
        }
        lists = [groups, *(group["flavors"] for group in groups), *(flavor["resources"] for flavor in flavors)]
        self._is_open = any(listed.open for listed in lists) or not all(all(stock) for stock in self.entries)

    def __getitem__(self, stock: Stock) -> Quota:
        if (entry := self.entries.get(stock)) is None:
            return Quota(UNLIMITED if self._is_open else 0)
        fields = ("nominalQuota", "borrowingLimit", "lendingLimit")
        return Quota(*(_bound(stock.resource, entry[field]) for field in fields))


def counted(resource: str, value: int) -> int:
    """Kueue counts CPUs in thousandths, and rounds all else up to whole units."""
    return value if resource == "cpu" else -(-value // UNIT) * UNIT


def _bound(resource: str, node: Node) -> float:
    amount = amount_at(node)
    return counted(resource, amount.value) if amount.is_exact else UNLIMITED
