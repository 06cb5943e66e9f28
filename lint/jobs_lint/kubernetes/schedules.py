"""What Kubernetes accepts as a CronJob's schedule."""

import re
from typing import NamedTuple


class _Field(NamedTuple):
    low: int
    high: int
    names: str = ""  # of its values, from the lowest


_FIELDS = (
    _Field(0, 59),  # minute
    _Field(0, 23),  # hour
    _Field(1, 31),  # day of the month
    _Field(1, 12, "jan feb mar apr may jun jul aug sep oct nov dec"),
    _Field(0, 6, "sun mon tue wed thu fri sat"),
)
_SHORTHAND = r"@(yearly|annually|monthly|weekly|daily|midnight|hourly|every \S+)"
# `*`, `?`, `first` or `first-last`, and then perhaps `/step`.
_RANGE = r"(?:[*?]|(\w{1,9})(?:-(\w{1,9}))?)(?:/0*[1-9]\d*)?"


def is_schedule(text: str) -> bool:
    if text.startswith("@"):
        return bool(re.fullmatch(_SHORTHAND, text))
    words = text.lower().split()
    return len(words) == len(_FIELDS) and all(map(_is_list_of_ranges, words, _FIELDS))


def _is_list_of_ranges(word: str, field: _Field) -> bool:
    return all(_is_range(part, field) for part in word.split(",") if part)


def _is_range(text: str, field: _Field) -> bool:
    found = re.fullmatch(_RANGE, text, re.ASCII)
    if not found:
        return False
    numbers = {name: str(number) for number, name in enumerate(field.names.split(), field.low)}
    ends = [numbers.get(end, end) for end in found.groups() if end]
    if not all(end.isdigit() for end in ends):
        return False
    bounded = [field.low, *map(int, ends), field.high]
    return bounded == sorted(bounded)
