"""Paths to fields, such as `spec.roles[].template`, where `[]` is each item of a list or each value of a map."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from jobs_lint.syntax.nodes import Node, Unknown

EACH = "[]"
PATH = r"spec(?:\.[A-Za-z_][A-Za-z0-9_]*(?:\[\])?)+"

Path = tuple[str, ...]


class Match(NamedTuple):
    node: Node
    chosen: dict[Path, Node]  # the item that each `[]` on the way stood for, by the path up to it


def parse_path(text: str) -> Path:
    if not re.fullmatch(PATH, text):
        raise ValueError("write a path from `spec`, like `spec.template` or `spec.roles[].template`")
    return tuple(re.findall(r"\w+|\[\]", text))


def repeated_parts(path: Path) -> list[Path]:
    """The path up to each of its `[]`."""
    return [path[: index + 1] for index, step in enumerate(path) if step == EACH]


def matches(root: Node, path: Path) -> Iterator[Match]:
    """What is at a path. A collection that may have further items also gives an unknown node."""
    if not path:
        yield Match(root, {})
        return
    for parent, chosen in matches(root, path[:-1]):
        if path[-1] != EACH:
            yield Match(parent[path[-1]], chosen)
            continue
        yield from (Match(item, {**chosen, path: item}) for item in (*parent.items, *parent.entries))
        if parent.cause:
            yield Match(Unknown(parent, parent.cause), chosen)


def node_at(root: Node, path: Path, chosen: dict[Path, Node]) -> Node:
    """The one node at a path whose every `[]` is already chosen."""
    node = root
    for index, step in enumerate(path):
        node = chosen[path[: index + 1]] if step == EACH else node[step]
    return node
