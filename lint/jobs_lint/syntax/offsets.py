"""From a stretch of a string's value to where it is written, through quotes, escapes and folding."""

import re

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
    text, source = scalar.text, scalar.source.text
    first, count = _visible(text[:start]), _visible(text[start:end])
    lead = _LEAD.match(source, scalar.start, scalar.end)
    if not count or not lead or (count == _visible(text) and "\n" not in text):
        return scalar
    found = _CHARACTERS[lead["quote"]].finditer(source, lead.end(), scalar.end - bool(lead["quote"]))
    written = [character.span() for character in found if character.lastgroup != "blank"]
    if len(written) != _visible(text):  # a template's lines were masked out, or the node was never written
        return scalar
    begin = written[first][0]
    return Span(scalar, text[start:end], begin, written[first + count - 1][1])


def _visible(text: str) -> int:
    return sum(map(len, text.split()))
