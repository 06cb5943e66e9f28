"""Finds where a `---` was forgotten between two objects, so that YAML makes one mapping of both."""

from jobs_lint.syntax.documents import Document
from jobs_lint.syntax.nodes import Node


def later_objects(document: Document) -> list[Node]:
    """The first key of each object after the first."""
    root = document.root
    lost = [repeat.lost for repeat in document.repeats if repeat.mapping is root and repeat.merge is None]
    if not any(entry.name == "kind" for entry in lost):
        return []
    objects: list[dict[str, Node]] = [{}]
    for entry in sorted([*lost, *root.entries], key=lambda entry: entry.key_start):
        if entry.name in objects[-1] and _is_whole(objects[-1]):
            objects.append({})
        objects[-1].setdefault(entry.name, entry)
    firsts = [next(iter(one.values())).key for one in objects[1:] if _is_whole(one)]
    return [key for key in firsts if key.source.column(key.start) == root.source.column(root.start)]


def _is_whole(entries: dict[str, Node]) -> bool:
    """A header that is only written twice is no object."""
    return "kind" in entries and bool(entries.keys() - {"apiVersion", "kind"})
