"""Amounts of a resource. They are whole thousandths, so that sums are exact."""

from collections.abc import Iterable
from typing import NamedTuple

from jobs_lint.kubernetes.quantities import UNIT, quantity, thousandths
from jobs_lint.syntax.nodes import Node

_BINARY = (("Pi", 2**50), ("Ti", 2**40), ("Gi", 2**30), ("Mi", 2**20), ("Ki", 2**10))
_NOUNS = {"cpu": "CPU", "pods": "pod"}


class Amount(NamedTuple):
    value: int  # a lower bound, so 0 if nothing is known
    node: Node  # where its largest part is written
    is_exact: bool = True
    parts: tuple[Node, ...] = ()  # the places of its other parts, for a problem's `related`

    def times(self, count: int) -> "Amount":
        return self._replace(value=self.value * count)

    def or_more(self) -> "Amount":
        return self._replace(is_exact=False)


Amounts = dict[str, Amount]


def amount_at(node: Node) -> Amount:
    amount = quantity(node)
    return Amount(0, node, is_exact=False) if amount is None or amount < 0 else Amount(thousandths(amount), node)


def amounts_in(resources: Node) -> Amounts:
    return {entry.name: amount_at(entry) for entry in resources.entries if not entry.absent}


def total(amounts: list[Amount]) -> Amount:
    blamed = largest(amounts)
    places = (place for one in amounts for place in (one.node, *one.parts) if place is not blamed.node)
    return blamed._replace(value=sum(one.value for one in amounts), parts=tuple(dict.fromkeys(places)))


def largest(amounts: list[Amount]) -> Amount:
    return max(amounts, key=lambda one: one.value)._replace(is_exact=all(one.is_exact for one in amounts))


def by_resource(lists: Iterable[Amounts]) -> dict[str, list[Amount]]:
    found: dict[str, list[Amount]] = {}
    for amounts in lists:
        for name, amount in amounts.items():
            found.setdefault(name, []).append(amount)
    return found


def summed(lists: Iterable[Amounts]) -> Amounts:
    return {name: total(amounts) for name, amounts in by_resource(lists).items()}


def is_extended(resource: str) -> bool:
    """A device or the like. Its request always equals its limit."""
    return "/" in resource and "kubernetes.io/" not in resource


def is_in_bytes(resource: str) -> bool:
    return resource.endswith(("memory", "storage")) or resource.startswith("hugepages-")


def figure(resource: str, value: int, unlike: int | None = None) -> str:
    """`95.69` or `980.13Gi`, rounded down, with as many digits as tell it from another amount."""
    for digits in (2, 3, 6):
        text = _figure(resource, value, digits)
        if unlike in (None, value) or text != _figure(resource, unlike or 0, digits):
            return text
    return _decimal(value, UNIT, 3)


def described(resource: str, value: int, unlike: int | None = None) -> str:
    """`96 CPUs`, `2Ti of memory` or ``8 `nvidia.com/gpu` ``."""
    text = figure(resource, value, unlike)
    if noun := _NOUNS.get(resource):
        return f"{text} {noun}{'' if value == UNIT else 's'}"
    return f"{text} of {resource}" if is_in_bytes(resource) and "/" not in resource else f"{text} `{resource}`"


def _figure(resource: str, value: int, digits: int) -> str:
    if not is_in_bytes(resource) or is_extended(resource):
        return _decimal(value, UNIT, max(digits, 3))
    suffix, size = next(((suffix, size) for suffix, size in _BINARY if value >= size * UNIT), ("", 1))
    return _decimal(value, size * UNIT, digits) + suffix


def _decimal(value: int, unit: int, digits: int) -> str:
    whole, fraction = divmod(value * 10**digits // unit, 10**digits)
    return f"{whole}.{fraction:0{digits}}".rstrip("0").rstrip(".")
