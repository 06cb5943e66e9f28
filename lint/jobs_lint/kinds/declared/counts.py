"""A number of pods, as a product such as `2 * spec.replicas * (spec.size - 1)`."""

import re
from collections.abc import Callable
from typing import NamedTuple

from jobs_lint.kinds.declared.paths import PATH, Path, parse_path
from jobs_lint.syntax.nodes import Node
from jobs_lint.views.numbers import Number, is_count, number_at

_FIELD = rf"({PATH})(?:\s*([-+])\s*([0-9]{{1,9}}))?"
_ADVICE = "write a number, a path such as `spec.size - 1`, or a product such as `spec.replicas * (spec.size - 1)`"


class Factor(NamedTuple):
    path: Path  # empty for a plain number
    offset: int


Count = tuple[Factor, ...]


def parse_count(text: str) -> Count:
    parts = [part.strip() for part in text.split("*")]
    return tuple(_factor(part, is_alone=len(parts) == 1) for part in parts)


def _factor(text: str, *, is_alone: bool) -> Factor:
    if is_count(text):
        return Factor((), int(text))
    is_bracketed = text.startswith("(") and text.endswith(")")
    field = re.fullmatch(_FIELD, text[1:-1].strip() if is_bracketed else text)
    # Without its brackets, `a * b - 1` would mean something else than it does in arithmetic.
    if not field or (field[2] and not is_bracketed and not is_alone):
        raise ValueError(_ADVICE)
    return Factor(parse_path(field[1]), int(field[2] + field[3]) if field[2] else 0)


def evaluate(count: Count, node_at: Callable[[Path], Node], place: Node) -> Number | None:
    """A field that is left out counts as 1. `place` stands for the count if no field does."""
    product = 1
    for path, offset in count:
        field = number_at(node_at(path), 1) if path else Number(0, place)
        if field is None:
            return None
        product *= max(field.value + offset, 0)
        place = field.node or place
    return Number(product, place)
