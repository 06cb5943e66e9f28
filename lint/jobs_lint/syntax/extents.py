"""Splits a file into documents, as kubectl does."""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from jobs_lint.syntax.nodes import Node
from jobs_lint.syntax.source import MIB, Source

MAX_DOCUMENT_SIZE = 16 * MIB
TOO_LARGE = f"it holds a document larger than {MAX_DOCUMENT_SIZE // MIB} MiB"
_SEPARATOR = re.compile(r"\n(?=---(?:\s|$))")
_JSON_SEPARATOR = r'\}\s{0,9}\n(?=\{\s*")|\n(?=---(?:\s|$))'


class Extent(NamedTuple):
    source: Source
    start: int
    end: int
    embedded: bool = False  # inside a string of another document

    @property
    def text(self) -> str:
        return self.source.text[self.start : self.end]


def holds_oversized_document(data: bytes) -> bool:
    """Tells before decoding, which can take four times the memory. UTF-16 is left for `read` to refuse."""
    start = 0
    while len(data) - start > MAX_DOCUMENT_SIZE and b"\0" not in data[:4]:
        if (start := data.rfind(b"\n---", start + 1, start + MAX_DOCUMENT_SIZE + 4)) < 0:
            return True
    return False


def split(source: Source) -> Iterator[Extent]:
    text = source.text
    separator = re.compile(_JSON_SEPARATOR) if text.startswith("{") else _SEPARATOR
    start = 0
    for found in separator.finditer(text):
        yield Extent(source, start, found.end())
        start = found.end()
    yield Extent(source, start, len(text))


def split_block(string: Node) -> list[Extent]:
    """The documents in a `|` string. They are read where they stand, so positions hold in the outer file."""
    source, start = string.source, string.source.line_span(string.start)[1]
    first = re.compile(r"\n( +)(?!\{[{%])\S").search(source.text, start, string.end)
    if not first or source.text[string.start] != "|":
        return []
    separators = re.compile(rf"\n{first[1]}---[ \t]*(?=[\r\n#]|$)").finditer(source.text, start, string.end)
    bounds = pairwise([(start, start), *(found.span() for found in separators), (string.end, string.end)])
    return [Extent(source, before[1], after[0], embedded=True) for before, after in bounds]
