"""Collects the parts of expanded words, and splits what is not quoted into fields."""

import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager

from jobs_lint.launch.values import Note, Part, Value

GLOB = re.compile(r"[*?]|\[[^[]*\]")
MOST_FIELDS = 2000
_SIZE_OF_A_PART = 4  # as much work as this many characters
_BLANKS_OR_WORD = re.compile(r"[ \t\n]+|([^ \t\n]+)")


class Fields:
    def __init__(self, count_size: Callable[[int], None], *, splits: bool) -> None:
        self.splits, self._count_size = splits, count_size
        self._done: list[Value] = []
        self._parts: list[Part] = []  # of the field that has begun, if any
        self._marks: list[Callable[[Part], Part]] = []

    def add(self, parts: Iterable[Part], *, is_quoted: bool) -> None:
        for part in parts:
            self._count_size(_SIZE_OF_A_PART + len(part.text or ""))
            for mark in reversed(self._marks):
                part = mark(part)
            if self.splits and not is_quoted:
                self._split(part)
            else:
                self._parts.append(part._replace(may_split=False) if part.may_split else part)

    @contextmanager
    def marking(self, mark: Callable[[Part], Part]) -> Iterator[None]:
        """Change each part that is added meanwhile."""
        self._marks.append(mark)
        yield
        self._marks.pop()

    def begin_field(self) -> None:
        """Quotes make a field even of nothing."""
        if not self._parts:
            self.add([Part("")], is_quoted=True)

    def end_field(self) -> None:
        if self._parts:
            self._done.append(Value(self._parts))
        self._parts = []

    def as_words(self) -> list[Value]:
        if len(self._done) > MOST_FIELDS:
            return [self._done[0], Value([Part(None, may_split=True)])]
        return self._done

    def as_string(self) -> Value:
        return Value(self._parts)

    def _split(self, part: Part) -> None:
        if part.text is None or part.note is Note.UNEXPANDED:
            self._parts.append(part._replace(may_split=part.text is None))
            return
        for found in _BLANKS_OR_WORD.finditer(part.text):
            self._count_size(_SIZE_OF_A_PART)
            if not found[1]:
                self.end_field()
            elif GLOB.search(found[1]):
                self._parts.append(part.slice(*found.span())._replace(text=None, may_split=True))
            else:
                self._parts.append(part.slice(*found.span()))
