"""Names that are one slip of the fingers apart. Unlike `closest`, this is strict enough to be a finding's evidence."""

import re
from collections.abc import Iterable

_SHORTEST_NAME = 4  # shorter ones are one letter apart by chance


def is_slip(word: str, name: str) -> bool:
    """Whether they differ only in case, or in one character that is added, lost, wrong or swapped with the next.

    Names that differ in a number, like `a100` and `a10`, are siblings and not slips.
    """
    if word == name or min(len(word), len(name)) < _SHORTEST_NAME or abs(len(word) - len(name)) > 1:
        return False
    if re.findall(r"[0-9]+", word) != re.findall(r"[0-9]+", name):
        return False
    ours, theirs = _differing_parts(word.lower(), name.lower())
    return max(len(ours), len(theirs)) <= 1 or (len(ours) == 2 and ours == theirs[::-1])


def meant_by(word: str, names: Iterable[str]) -> str | None:
    """The name that `word` is a slip for. None if there is none, or several."""
    near = {name for name in names if is_slip(word, name)}
    return near.pop() if len(near) == 1 else None


def _differing_parts(one: str, other: str) -> tuple[str, str]:
    """Without the beginning and the end that they share."""
    while one and other and one[0] == other[0]:
        one, other = one[1:], other[1:]
    while one and other and one[-1] == other[-1]:
        one, other = one[:-1], other[:-1]
    return one, other
