"""Splits a file into documents, as kubectl does."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import pairwise
from typing import NamedTuple

from jobs_lint.syntax.masking import definitions_in
from jobs_lint.syntax.nodes import Node
from jobs_lint.syntax.source import MIB, Source

MAX_DOCUMENT_SIZE = 16 * MIB
TOO_LARGE = f"it holds a document larger than {MAX_DOCUMENT_SIZE // MIB} MiB"
BAD_SEPARATOR = "found text after `---`"

_SEPARATOR = re.compile(r"\n(?=---)")
_JSON_START = re.compile(r'\s*\{\s*"')
_JSON_JOINT = re.compile(r'\}\s*(?=\{\s*")')
_JSON_JOINT_AT_MARGIN = re.compile(r'\}\s{0,9}\n(?=\{\s*")')
_POSSIBLE_STARTS = (b"\n---", b"\r---", b"\n{", b"\r{", b"}{", b"} {")


class Extent(NamedTuple):
    source: Source
    start: int
    end: int
    embedded: bool = False  # inside a string of another document

    @property
    def text(self) -> str:
        return self.source.with_line_feeds[self.start : self.end]

    @property
    def is_json(self) -> bool:
        """kubectl decides by how the file begins."""
        text = self.source.text
        return bool(_JSON_START.match(text, self.start) and (self.embedded or _JSON_START.match(text)))

    def cut_at(self, offsets: list[int]) -> "list[Extent]":
        bounds = pairwise([self.start, *offsets, self.end])
        return [self._replace(start=start, end=end) for start, end in bounds if start < end]


def holds_oversized_document(data: bytes) -> bool:
    """Tells before decoding, which can take four times the memory. What this misses is left for `read` to refuse."""
    start = 0
    while len(data) - start > MAX_DOCUMENT_SIZE and b"\0" not in data[:4]:
        start = max(data.rfind(mark, start + 1, start + MAX_DOCUMENT_SIZE + 4) for mark in _POSSIBLE_STARTS)
        if start < 0:
            return True
    return False


def split(source: Source) -> Iterator[Extent]:
    text, start = source.with_line_feeds, 0
    for found in _SEPARATOR.finditer(text):
        yield from _parts(Extent(source, start, found.end()))
        start = found.end()
    yield from _parts(Extent(source, start, len(text)))


def split_block(string: Node) -> list[Extent]:
    """The documents in a `|` string. They are read where they stand, so positions hold in the outer file."""
    source, start = string.source, string.source.line_span(string.start)[1]
    text = source.with_line_feeds
    first = re.compile(r"\n( +)(?!\{[{%])\S").search(text, start, string.end)
    if not first or text[string.start] != "|":
        return []
    separators = re.compile(rf"\n{first[1]}---[ \t]*(?=[\r\n#]|$)").finditer(text, start, string.end)
    bounds = pairwise([(start, start), *(found.span() for found in separators), (string.end, string.end)])
    return [Extent(source, before[1], after[0], embedded=True) for before, after in bounds]


def _parts(extent: Extent) -> list[Extent]:
    """The documents between two separators. Nearly always there is one."""
    offsets = _json_starts(extent.text) if extent.is_json else _bounds_of_named_templates(extent.text)
    return extent.cut_at([extent.start + offset for offset in offsets]) if offsets else [extent]


def _json_starts(text: str) -> list[int]:
    """Where each object of a JSON stream begins, but the first."""
    if not _JSON_JOINT.search(text):
        return []
    starts, decoder = [text.index("{")], json.JSONDecoder(object_pairs_hook=len)  # the values are not wanted
    with suppress(ValueError, RecursionError):
        while joint := _JSON_JOINT.match(text, decoder.raw_decode(text, starts[-1])[1] - 1):
            starts.append(joint.end())
        return starts[1:]
    # Past an object that is broken or a template, only the layout tells.
    return starts[1:] + [joint.end() for joint in _JSON_JOINT_AT_MARGIN.finditer(text, starts[-1])]


def _bounds_of_named_templates(text: str) -> list[int]:
    """A Helm `define` or a Jinja macro that holds an object is printed elsewhere, as a document of its own."""
    bounds = []
    for definition in definitions_in(text, 0):
        body = text[definition.start : definition.end]
        if re.search(r"(?m)(?:^|\})[ ]*kind:", body):
            bounds += [definition.opening, definition.closed]
    return sorted(bounds)
