"""From a stretch of a string's value to where it is written, through quotes, escapes and folding."""

import re
from itertools import pairwise

from jobs_lint.syntax.nodes import Node, Span

_LEAD = re.compile(r"""(?:[&!]\S*\s+)*(?:[|>][^\n]*|(?P<quote>["']))?""")
# What stands for one visible character. Escapes for white space stand for none, and are passed over.
_CHARACTERS = {
    '"': re.compile(r"(?P<blank>\\[\snrt])|\\x..|\\u.{4}|\\U.{8}|\\.|\S"),
    "'": re.compile(r"''|\S"),
    None: re.compile(r"\S"),
}


def span_in(scalar: Node, start: int, end: int) -> Node:
    """The place of `scalar.text[start:end]`, or the whole scalar if that is what it is, or it cannot be told.

    YAML changes only white space on the way to a value, so the nth visible character is the nth one written.
    """
    text = scalar.text
    first, count = _visible(text[:start]), _visible(text[start:end])
    is_whole = count == _visible(text) and "\n" not in text
    if not count or is_whole or not (written := _written_characters(scalar)):
        return scalar
    return Span(scalar, text[start:end], written[first][0], written[first + count - 1][1])


def folded_line_starts(scalar: Node) -> set[int]:
    """The offsets in `scalar.text` of the lines that YAML joined to the line before."""
    source = scalar.source.text
    if source.startswith("|", scalar.start) or "\n" not in source[scalar.start : scalar.end]:
        return set()
    offsets = [character.start() for character in re.finditer(r"\S", scalar.text)]
    starts = set()
    for (before, after), (left, right) in zip(pairwise(offsets), pairwise(_written_characters(scalar)), strict=False):
        gap = source[left[1] : right[0]]
        if "\n" in gap and gap.isspace() and "\n" not in scalar.text[before:after]:
            starts.add(after)
    return starts


def _written_characters(scalar: Node) -> list[tuple[int, int]]:
    """The span of each visible character. Empty if a template's lines were masked out, or it was never written."""
    source = scalar.source.text
    lead = _LEAD.match(source, scalar.start, scalar.end)
    if not lead:
        return []
    found = _CHARACTERS[lead["quote"]].finditer(source, lead.end(), scalar.end - bool(lead["quote"]))
    written = [character.span() for character in found if character.lastgroup != "blank"]
    return written if len(written) == _visible(scalar.text) else []


def _visible(text: str) -> int:
    return sum(map(len, text.split()))
