"""Tolerations against taints."""

from collections.abc import Iterable
from typing import NamedTuple

from jobs_lint.kubernetes.machines import Taint
from jobs_lint.scheduling.matching import all_of, any_of
from jobs_lint.syntax.nodes import Node


class Toleration(NamedTuple):
    """None stands for what is unknown. An empty key or effect matches any."""

    key: str | None = None
    operator: str | None = None
    value: str | None = None
    effect: str | None = None

    def matches(self, taint: Taint) -> bool | None:
        key = None if self.key is None else self.key in ("", taint.key)
        effect = None if self.effect is None else self.effect in ("", taint.effect)
        if self.operator == "Exists":
            return all_of((key, effect))
        is_equality = self.operator in ("", "Equal") and self.value is not None
        return all_of((key, effect, self.value == taint.value if is_equality else None))


UNKNOWN_TOLERATION = Toleration()


def tolerations_in(listed: Node) -> tuple[Toleration, ...]:
    return (*map(_toleration, listed), *([UNKNOWN_TOLERATION] if listed.open else []))


def taints_in(listed: Node) -> tuple[Taint, ...]:
    """Those that are known in full."""
    known = (one for one in listed if not any(one[key].unknown for key in Taint._fields))
    return tuple(Taint(*(one[key].text for key in Taint._fields)) for one in known)


def tolerates(tolerations: Iterable[Toleration], taint: Taint) -> bool | None:
    """A taint that only prefers needs no toleration."""
    return taint.effect not in ("NoSchedule", "NoExecute") or any_of(one.matches(taint) for one in tolerations)


def _toleration(item: Node) -> Toleration:
    return Toleration(*(None if item[key].unknown else item[key].text for key in Toleration._fields))
