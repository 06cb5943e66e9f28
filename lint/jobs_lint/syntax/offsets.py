"""From a stretch of a string's value to where it is written, through quotes, escapes and folding."""

import re
from bisect import bisect_left
from functools import lru_cache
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
    visible, written = _characters(text, scalar.source.text, scalar.start, scalar.end)
    first, after = bisect_left(visible, start), bisect_left(visible, end)
    is_whole = after - first == len(visible) and "\n" not in text
    if first >= after or is_whole or not written:
        return scalar
    return Span(scalar, text[start:end], written[first][0], written[after - 1][1])


def folded_line_starts(scalar: Node) -> set[int]:
    """The offsets in `scalar.text` of the lines that YAML joined to the line before."""
    source = scalar.source.text
    if source.startswith("|", scalar.start) or "\n" not in source[scalar.start : scalar.end]:
        return set()
    visible, written = _characters(scalar.text, source, scalar.start, scalar.end)
    starts = set()
    for (before, after), (left, right) in zip(pairwise(visible), pairwise(written), strict=False):
        gap = source[left[1] : right[0]]
        if "\n" in gap and gap.isspace() and "\n" not in scalar.text[before:after]:
            starts.add(after)
    return starts


@lru_cache(maxsize=8)  # one script can hold many findings
def _characters(text: str, source: str, start: int, end: int) -> tuple[list[int], list[tuple[int, int]]]:
    """Where each visible character is in a string's value, and where each is in its source.

    The second list is empty if a template's lines were masked out, or the string was never written.
    """
    visible = [index for index, character in enumerate(text) if not character.isspace()]
    lead = _LEAD.match(source, start, end)
    quote, first = (lead["quote"], lead.end()) if lead else (None, start)
    found = _CHARACTERS[quote].finditer(source, first, end - bool(quote))
    written = [character.span() for character in found if character.lastgroup != "blank"]
    return visible, written if len(written) == len(visible) else []
