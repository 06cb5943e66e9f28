"""What a fix does, said in terms of nodes. The engine turns these into splices of the source text."""

from typing import NamedTuple

from jobs_lint.syntax.nodes import Node


class SetValue(NamedTuple):
    """Change a scalar, or give a value to a key that has none."""

    node: Node
    value: str | int | list[str]


class Replace(NamedTuple):
    """Change one word inside a string."""

    node: Node
    old: str
    new: str


class Rename(NamedTuple):
    """Give a mapping entry another key."""

    node: Node
    name: str


class Remove(NamedTuple):
    """Delete a mapping entry."""

    node: Node


class Put(NamedTuple):
    """Add an entry at `path` below a mapping, making the mappings between as needed."""

    node: Node
    path: tuple[str, ...]
    value: str | int


class Move(NamedTuple):
    """Move a mapping entry to `path` below the mapping `into`. Its comments go along."""

    node: Node
    into: Node
    path: tuple[str, ...]


Edit = SetValue | Replace | Rename | Remove | Put | Move


class Fix(NamedTuple):
    edits: tuple[Edit, ...]
    safe: bool


def safe_fix(*edits: Edit) -> Fix:
    """A change that does only what the author plainly meant."""
    return Fix(edits, safe=True)


def unsafe_fix(*edits: Edit) -> Fix:
    return Fix(edits, safe=False)
