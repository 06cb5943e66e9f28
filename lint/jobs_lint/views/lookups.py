"""The answer to a question about other objects. It is worked out when it is first read."""

from collections.abc import Callable, Iterable, Iterator
from enum import Enum, IntEnum, auto
from functools import cached_property
from itertools import islice
from typing import Generic, TypeVar

T = TypeVar("T")

# A look-up that has turned down this many objects gives up, so that a run stays linear however names repeat.
_MOST_TURNED_DOWN = 50


class Scope(IntEnum):
    FILE = 1
    FOLDER = 2
    REPOSITORY = 3


class Answer(Enum):
    FOUND = auto()
    AMBIGUOUS = auto()  # the nearest scope has several, or too many to go through
    NOT_SEEN = auto()  # which is no proof that the cluster lacks it


class Lookup(Generic[T]):
    """The nearest definition wins: the same file, then the same folder, then the repository."""

    def __init__(
        self,
        search: Callable[[Scope], Iterable[T]],
        widest: Scope = Scope.REPOSITORY,
        tests: tuple[Callable[[T], object], ...] = (),
    ) -> None:
        self._search, self._widest, self._tests = search, widest, tests

    def where(self, test: Callable[[T], object]) -> "Lookup[T]":
        return Lookup(self._search, self._widest, (*self._tests, test))

    def within(self, scope: Scope) -> "Lookup[T]":
        return Lookup(self._search, scope, self._tests)

    @property
    def answer(self) -> Answer:
        return self._outcome[0]

    @property
    def found(self) -> T | None:
        """The one object that is meant."""
        return self.first if self.answer is Answer.FOUND else None

    @property
    def first(self) -> T | None:
        """One that fits, where any will do."""
        return self._outcome[1]

    @property
    def may_exist(self) -> bool:
        """False only if the whole search was made and nothing fitted."""
        return self.answer is not Answer.NOT_SEEN

    @property
    def scope(self) -> Scope:
        """Where the search ended."""
        return self._outcome[2]

    @cached_property
    def _outcome(self) -> tuple[Answer, T | None, Scope]:
        for scope in islice(Scope, self._widest):
            answer, first = self._judge(iter(self._search(scope)))
            if answer is not Answer.NOT_SEEN:
                return answer, first, scope
        return Answer.NOT_SEEN, None, self._widest

    def _judge(self, candidates: Iterator[T]) -> tuple[Answer, T | None]:
        first, turned_down = None, 0
        for candidate in candidates:
            if not all(test(candidate) for test in self._tests):
                turned_down += 1
            elif first is None:
                first = candidate
            else:
                return Answer.AMBIGUOUS, first
            if turned_down > _MOST_TURNED_DOWN:
                return Answer.AMBIGUOUS, first
        return (Answer.NOT_SEEN if first is None else Answer.FOUND), first


def nothing() -> Lookup[T]:
    """For a question that cannot be asked, such as for a name that is unknown."""
    return Lookup(lambda scope: ())


def exactly(known: T) -> Lookup[T]:
    return Lookup(lambda scope: (known,))
