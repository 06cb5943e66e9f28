"""The patterns of `exclude` and of overrides."""

import os
import re
from collections import Counter
from collections.abc import Callable, Iterable
from fnmatch import translate
from functools import cache

_WORD = r"[^\W_]+"
_ANY_PATH = ""  # in place of a word, for a pattern that has none


class Patterns:
    """A pattern matches a path or a folder above it. One without a slash matches at any depth."""

    def __init__(self, patterns: Iterable[str]) -> None:
        # Trying each of thousands of patterns on each of thousands of paths would be quadratic.
        words = {pattern: _certain_words(pattern) for pattern in patterns}
        uses = Counter(word for own in words.values() for word in own)
        self._by_rarest_word: dict[str, list[str]] = {}
        for pattern, own in words.items():
            self._by_rarest_word.setdefault(min(own, key=uses.__getitem__, default=_ANY_PATH), []).append(pattern)

    def __bool__(self) -> bool:
        return bool(self._by_rarest_word)

    def matching(self, path: str) -> list[str]:
        if not self:
            return []
        words = {_ANY_PATH, *re.findall(_WORD, path)}
        candidates = (pattern for word in words for pattern in self._by_rarest_word.get(word, ()))
        fenced = "".join(map(_fenced, path.replace(os.sep, "/").split("/")))
        return [pattern for pattern in candidates if _matcher(pattern)(fenced)]


def _certain_words(pattern: str) -> list[str]:
    """The words that every matching path has: those that no wildcard touches."""
    pieces = re.findall(r"(?:[^\W_]|[*?])+", re.sub(r"\[.*\]", "?", pattern))
    return [piece for piece in pieces if re.fullmatch(_WORD, piece)]


def _fenced(name: str) -> str:
    """With a mark of its own on each side of a name, a `*` between two names can stand for any folders, or none."""
    return f"/{name}\0"


@cache
def _matcher(pattern: str) -> Callable[[str], object]:
    names = [name for name in pattern.split("/") if name not in ("", ".")]
    above = "" if "/" in pattern.rstrip("/") else "*"
    middle = "".join("*" if name == "**" else _fenced(name) for name in names)
    return re.compile(translate(f"{above}{middle}*")).match
