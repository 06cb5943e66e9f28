"""The List that `kubectl get` writes. That of a large cluster is far beyond the size of any manifest."""

import re
from itertools import pairwise

from jobs_lint.syntax.extents import Extent, split
from jobs_lint.syntax.source import Source

# Below this size a List is parsed whole. It may be handwritten, with anchors that reach from item to item.
_LARGE = 256 * 1024
_YAML_ITEMS = re.compile(r"(?m)^items:\s*\n( *)- ")
_JSON_ITEMS = re.compile(r'(?m)^ +"items": \[\s*\n( +)\{')
_DUMP_END = re.compile(rb'List"?,?\s+"?metadata"?:[\s{]+"?resourceVersion"?: ""')
# Nine tenths of a Node's text.
_BULK = re.compile(r"\n( +)(?:images|conditions|addresses|managedFields|volumes\w+):\r?(?:\n\1[ -].*)+")


def is_dump(data: bytes) -> bool:
    """kubectl ends a List with an empty resource version."""
    return bool(_DUMP_END.search(data[-200:]))


def documents_of(source: Source) -> list[Extent]:
    """With each item of a large List as a document of its own."""
    return [item for extent in split(source) for item in _items(extent) or [extent]]


def without_bulk(extent: Extent) -> Extent:
    """A Node's text without its lists of images and the like. Positions in it are no longer the file's."""
    text = _BULK.sub("", extent.text)
    return Extent(Source(extent.source.path, text), 0, len(text))


def _items(extent: Extent) -> list[Extent]:
    if extent.end - extent.start < _LARGE:
        return []
    return _json_items(extent) if extent.is_json else _yaml_items(extent)


def _yaml_items(extent: Extent) -> list[Extent]:
    text = extent.source.with_line_feeds
    if not (first := _YAML_ITEMS.search(text, extent.start, extent.end)):
        return []
    after = re.compile(r"\n[A-Za-z]").search(text, first.end(), extent.end)
    start, end, dash = first.start(1) - 1, after.start() if after else extent.end, f"\n{first[1]}- "
    starts = [found.start() + 1 for found in re.compile(dash).finditer(text, start, end)]
    # With a space for its dash, an item is a mapping that stands where it stood.
    source = Source(extent.source.path, text[:end].replace(dash, f"\n{first[1]}  "))
    return [Extent(source, *bounds) for bounds in pairwise([*starts, end])]


def _json_items(extent: Extent) -> list[Extent]:
    text = extent.source.with_line_feeds
    if not (first := _JSON_ITEMS.search(text, extent.start, extent.end)):
        return []
    braces = [found.end() for found in re.compile(rf"\n{first[1]}[{{}}]").finditer(text, first.start(), extent.end)]
    return [Extent(extent.source, start - 1, end) for start, end in zip(braces[::2], braces[1::2], strict=False)]
