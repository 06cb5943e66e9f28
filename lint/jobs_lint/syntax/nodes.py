"""YAML values that know where they were written.

Lookups never fail, so rules need no type guards. A node is in one of three states:

- there, and known: it is truthy;
- provably not there (missing, or null): `node.absent`;
- `node.unknown`: its `cause` says why: a template, a patch, or a fault that is already reported.
"""

import re
from collections.abc import Collection, Iterator
from enum import Enum, auto
from types import MappingProxyType

from jobs_lint.syntax.source import Source

NO_KEY = -1

Step = str | int  # a key or an index


class Cause(Enum):
    """Why a value is unknown, or a collection open."""

    TEMPLATE = auto()
    PATCH = auto()
    FAULT = auto()  # it is malformed, and the schema check says so


class Node:
    __slots__ = ("end", "key_end", "key_start", "name", "source", "start")

    absent = False
    unknown = False
    cause: Cause | None = None
    value: object = None
    text = ""  # a scalar's characters, whatever type they resolve to
    fields: "dict[str, Node]" = MappingProxyType({})  # type: ignore[assignment]
    items: "list[Node]" = ()  # type: ignore[assignment]

    source: Source
    start: int
    end: int
    name: str  # the key that this node is the value of
    key_start: int
    key_end: int

    def __getitem__(self, name: str) -> "Node":
        return Unknown(self, Cause.FAULT)

    def __iter__(self) -> "Iterator[Node]":
        return iter(self.items)

    @property
    def open(self) -> bool:
        """Whether it is unknown, or a collection that may hold more or less than is written."""
        return self.cause is not None

    @property
    def entries(self) -> "Collection[Node]":
        """The values of a mapping. Each knows its `name` and `key`."""
        return self.fields.values()

    @property
    def string(self) -> str | None:
        return self.value if type(self.value) is str else None

    @property
    def integer(self) -> int | None:
        return self.value if type(self.value) is int else None

    @property
    def key(self) -> "Node":
        """The key of this value, to point a finding at."""
        return self if self.key_start == NO_KEY else Span(self, self.name, self.key_start, self.key_end)

    @property
    def owner(self) -> "Node":
        """The node in the tree, as it was read, that this one stands for."""
        return self

    @property
    def span(self) -> tuple[int, int]:
        """What a finding on this node underlines: a scalar itself, or a collection's key."""
        if self.key_start != NO_KEY:
            return self.key_start, self.key_end
        return self.start, min(self.end, max(self.source.line_span(self.start)[1], self.start))

    def get(self, *path: str) -> "Node":
        node = self
        for name in path:
            node = node[name]
        return node

    def child(self, step: Step) -> "Node":
        """The value at a key, or the item at an index."""
        if isinstance(step, str):
            return self[step]
        return self.items[step] if step < len(self.items) else Unknown(self, self.cause or Cause.FAULT)

    def children(self) -> "list[tuple[Step, Node]]":
        return [*self.fields.items(), *enumerate(self.items)]

    def part(self, text: str) -> "Node":
        """The place of `text` inside this scalar, or the whole scalar if escapes hide it."""
        found = whole_word(text).search(self.source.text, self.start, self.end)
        return Span(self, text, *found.span()) if found else self

    def walk(self) -> "Iterator[Node]":
        pending = [self]
        while pending:
            node = pending.pop()
            yield node
            pending += reversed(node.items or list(node.entries))

    def scalars_with(self, text: str) -> "list[Node]":
        """The values below this node that hold some text. It is several times faster than a walk."""
        found = []
        for child in self.items or self.fields.values():
            if child.text:
                if text in child.text:
                    found.append(child)
            else:
                found += child.scalars_with(text)
        return found

    def data(self) -> object:
        """Plain Python data, as JSON would hold it."""
        return self.value

    def place_at(self, other: "Node") -> None:
        self.source, self.start, self.end = other.source, other.start, other.end
        self.name, self.key_start, self.key_end = other.name, other.key_start, other.key_end


class Scalar(Node):
    __slots__ = ("text", "value")

    @property
    def span(self) -> tuple[int, int]:
        line_end = self.source.line_span(self.start)[1]
        return self.start, min(self.end, line_end)


class Mapping(Node):
    __slots__ = ("cause", "fields")

    def __getitem__(self, name: str) -> Node:
        if (child := self.fields.get(name)) is not None:
            return child
        return Missing(self, name) if self.cause is None else Unknown(self, self.cause)

    def data(self) -> object:
        return {name: child.data() for name, child in self.fields.items()}


class Sequence(Node):
    __slots__ = ("cause", "items")

    def data(self) -> object:
        return [item.data() for item in self.items]


class Null(Node):
    """A key with no value. Kubernetes and the pipeline SDKs read that as absent."""

    __slots__ = ()
    absent = True

    def __bool__(self) -> bool:
        return False

    def __getitem__(self, name: str) -> Node:
        return Missing(self, name)


class Missing(Null):
    """A key that is not written. A finding on it points at the nearest thing that is."""

    __slots__ = ("parent",)

    def __init__(self, parent: Node, name: str) -> None:
        self.parent = parent
        self.name = name

    def __getattr__(self, attribute: str) -> object:
        # Most lookups miss and are never reported, so the position is fetched only on demand.
        return getattr(self.parent, attribute)

    @property
    def owner(self) -> Node:
        return self.parent.owner


class Unknown(Node):
    """Stands in for `written`, whose real value cannot be known or trusted."""

    __slots__ = ("cause", "written")
    unknown = True

    def __init__(self, written: Node, cause: Cause) -> None:
        self.cause = cause
        self.written: Node = written.written if type(written) is Unknown else written
        self.place_at(written)

    def __bool__(self) -> bool:
        return False

    def __getitem__(self, name: str) -> Node:
        return self

    @property
    def span(self) -> tuple[int, int]:
        return self.written.span

    @property
    def owner(self) -> Node:
        return self.written.owner

    def data(self) -> object:
        return self.written.text


class Span(Node):
    """A key, or a stretch of a scalar."""

    __slots__ = ("text", "whole")

    def __init__(self, whole: Node, text: str, start: int, end: int) -> None:
        self.whole, self.text = whole, text
        self.place_at(whole)
        self.start, self.end, self.key_start = start, end, NO_KEY

    @property
    def owner(self) -> Node:
        return self.whole.owner


def whole_word(text: str) -> re.Pattern[str]:
    return re.compile(rf"(?<![\w.-])(?<!\w/){re.escape(text)}(?![\w-])")


def written(node: Node) -> Node:
    """What the file has at a node, even if it is unknown."""
    return node.written if type(node) is Unknown else node


def point(source: Source, start: int, end: int) -> Node:
    """A place in a file that is no YAML value, such as a comment or a syntax error."""
    node = Null()
    node.source, node.start, node.end = source, start, end
    node.name, node.key_start, node.key_end = "", NO_KEY, NO_KEY
    return node
