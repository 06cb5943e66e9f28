"""What all views share: their node, their object, the targets, and the way to other objects."""

from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from typing import NamedTuple, Protocol, TypeVar

from jobs_lint.schemas.walk import SchemaProblems
from jobs_lint.syntax.documents import Document
from jobs_lint.syntax.nodes import Node
from jobs_lint.syntax.source import Source
from jobs_lint.targets import Targets

R = TypeVar("R", bound="Resource")

_MOST_CANDIDATES = 20


class Neighbours(Protocol):
    def scopes(self, source: Source, words: tuple[str, ...]) -> "Iterator[Iterable[Resource]]":
        """The objects whose text has all these words: in the same file, the same folder, then the repository."""


class Context(NamedTuple):
    document: Document
    targets: Targets
    neighbours: Neighbours
    wrapped: bool = False  # inside another object, which may supply the name


class GroupKind(NamedTuple):
    group: str  # empty for Kubernetes' core group, and for files that are no Kubernetes objects
    kind: str


class Origin(NamedTuple):
    """What the earlier stages made of one object. A view is built from this alone."""

    identity: GroupKind
    kind: str  # as reports call it
    node: Node  # after the schema check, so each faulty field is unknown
    schema_problems: SchemaProblems
    context: Context
    inner: "tuple[Resource, ...]" = ()  # the objects that it wraps
    wrapper: str = ""  # the kind of the object that wraps it
    previous: "Resource | None" = None  # the object before it in that wrapper


class View:
    node: Node
    resource: "Resource"

    @property
    def targets(self) -> Targets:
        return self.resource.context.targets

    def nearest(self, kind: type[R], words: Iterable[str], test: Callable[[R], object], reach: int = 3) -> list[R]:
        """The objects that pass a test, from the nearest scope that has any. More than one is a tie.

        `words` must all occur in such an object's text; they keep the search from parsing the repository.
        A `reach` of 1 looks in this file only, and 2 in its folder too.
        """
        context = self.resource.context
        for scope in islice(context.neighbours.scopes(context.document.source, tuple(words)), reach):
            matches = (other for other in scope if isinstance(other, kind) and test(other))
            if found := list(islice(matches, _MOST_CANDIDATES)):
                return found
        return []


class Resource(View):
    """A whole object: one entry in the report's list of what was checked."""

    target = ""  # the target that it is judged against
    generated = False  # written by a compiler, so never fixed

    def __init__(self, origin: Origin) -> None:
        self.identity, self.kind, self.node = origin.identity, origin.kind, origin.node
        self.schema_problems, self.context = origin.schema_problems, origin.context

    @property
    def resource(self) -> "Resource":  # type: ignore[override]
        return self

    @property
    def name(self) -> Node:
        return self.node["name"]

    @property
    def display_name(self) -> str:
        return self.name.text

    @property
    def concerns_us(self) -> bool:
        """False for an object that is only read as context."""
        return True

    @property
    def anchor(self) -> Node:
        """Where to report a fault whose own place is in another object."""
        return self.node

    def parts(self) -> Iterator[View]:
        """The views inside this object that rules may visit."""
        return iter(())
