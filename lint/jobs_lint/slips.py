"""Names that are one slip of the fingers apart. Unlike `closest`, this is strict enough to be a finding's evidence."""

import re
from collections.abc import Iterable

_SHORTEST_NAME = 4  # shorter ones are one letter apart by chance
_LONGEST_NAME = 253
_LONGEST_ABBREVIATION = 3
_LONGEST_SHORT_WORD = 6
_SERIES = ("abcd", "xyz")


def is_slip(word: str, name: str) -> bool:
    """Whether they differ only in case, or in one character that is added, lost, wrong or swapped with the next.

    Names that differ in a number, like `a100` and `a10`, are siblings and not slips.
    """
    if word == name or min(len(word), len(name)) < _SHORTEST_NAME or abs(len(word) - len(name)) > 1:
        return False
    if re.findall(r"[0-9]+", word) != re.findall(r"[0-9]+", name):
        return False
    _, ours, theirs, _ = _compared(word.lower(), name.lower())
    return max(len(ours), len(theirs)) <= 1 or (len(ours) == 2 and ours == theirs[::-1])


def meant_by(word: str, names: Iterable[str]) -> str | None:
    """The name that `word` is a slip for. None if there is none, or several."""
    near = {name for name in names if is_slip(word, name)}
    return near.pop() if len(near) == 1 else None


def halves(word: str) -> tuple[str, str]:
    """A name in lower case that this word is a slip for has one of these in it."""
    middle = len(word) // 2
    return word[:middle].lower(), word[middle + 1 :].lower()


class SlipIndex:
    """Finds the names that a word is a slip for, in a time that does not grow with their number.

    It is for names that people choose, so it also leaves out siblings such as `team-a` and `team-b`.
    """

    def __init__(self, names: Iterable[str]) -> None:
        self._by_remainder: dict[str, list[str]] = {}
        for name in names:
            for remainder in _remainders(name):
                self._by_remainder.setdefault(remainder, []).append(name)

    def near(self, word: str) -> set[str]:
        met = {name for remainder in _remainders(word) for name in self._by_remainder.get(remainder, ())}
        return {name for name in met if is_slip(word, name) and not _are_siblings(word, name)}


def _remainders(name: str) -> set[str]:
    """It whole, and without each character in turn. Names that are one slip apart have one of these in common."""
    if len(name) > _LONGEST_NAME:
        return set()
    name = name.lower()
    return {name, *(name[:at] + name[at + 1 :] for at, character in enumerate(name) if not character.isdigit())}


def _compared(one: str, other: str) -> tuple[str, str, str, str]:
    """The beginning that they share, the part of each that differs, and the end that they share."""
    before = _shared_start(one, other)
    one, other = one[len(before) :], other[len(before) :]
    after = _shared_start(one[::-1], other[::-1])[::-1]
    return before, one.removesuffix(after), other.removesuffix(after), after


def _shared_start(one: str, other: str) -> str:
    differences = (at for at, (ours, theirs) in enumerate(zip(one, other, strict=False)) if ours != theirs)
    return one[: next(differences, len(other))]


def _are_siblings(word: str, name: str) -> bool:
    """Whether the one letter in which they differ is likely to mean something."""
    before, ours, theirs, after = _compared(word.lower(), name.lower())
    if len(ours) > 1 or not (ours + theirs).isalpha():
        return False
    head, tail = _leading_letters(before[::-1]), _leading_letters(after)
    length = len(head) + 1 + len(tail)  # of the longer word
    if not head and length <= _LONGEST_SHORT_WORD:  # `lora` and `qlora`, `gpu` and `tpu`, `team-a` and `team-b`
        return True
    if ours and theirs:  # `us` and `uk`, `queuea` and `queueb`
        is_counted = not tail and any(ours in series and theirs in series for series in _SERIES)
        return is_counted or length <= _LONGEST_ABBREVIATION
    is_by_a_number = before[: len(before) - len(head)][-1:].isdigit() or after[len(tail) :][:1].isdigit()
    return is_by_a_number and length <= _LONGEST_ABBREVIATION  # `p4d` and `p4de`


def _leading_letters(text: str) -> str:
    return re.split(r"[^a-z]", text, maxsplit=1)[0]
