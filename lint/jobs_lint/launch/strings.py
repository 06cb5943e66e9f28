"""A YAML string as a value, with a template's placeholders unknown."""

import re

from jobs_lint.launch.values import LONGEST_VALUE, Part, Place, Value
from jobs_lint.syntax.nodes import Cause, Node, written
from jobs_lint.syntax.offsets import folded_line_starts

# Not `$NAME` or `$(NAME)`, which are the shell's or Kubernetes' own. `$__` is what masking leaves of a tag.
_PLACEHOLDER = re.compile(
    r"\$?\{\{.{0,2000}?\}\}|\$_{2,}|\$\{\w+\.[^{}]*\}|(?<![$\\])\{\w+\}|(?<!<)<[A-Za-z][^<>\n]{0,80}>"
    r"|%[A-Za-z_]\w{2,80}%|%\(\w+\)[sd]|@[A-Z_]{2,80}@|__[A-Z]\w{0,80}__"
)
# A template that adds lines or chooses between them.
_CONTROL = r"\{%|\{\{-? ?(?:if|range|with)\b|(?m:^[ \t]*\{\{[^\n]*\}\}[ \t\r]*$)"


def value_of(string: Node) -> Value:
    if string.unknown or len(string.text) > LONGEST_VALUE:
        return Value([Part(None, Place.of(string), may_split=True)])
    if not _PLACEHOLDER.search(string.text):
        return Value.of(string.text, Place.of(string))
    text, parts, done = string.text, [], 0
    for found in _PLACEHOLDER.finditer(text):
        parts.append(Part(text[done : found.start()], Place(string, done, found.start())))
        parts.append(Part(None, Place(string, *found.span()), may_split=True))
        done = found.end()
    parts.append(Part(text[done:], Place(string, done, len(text))))
    return Value(part for part in parts if part.text != "" or len(parts) == 1)


def file_content(string: Node) -> Value | None:
    """The text of a file in a ConfigMap. Reading took its `$NAME` for a placeholder, but there it is the shell's."""
    as_written = written(string)
    if as_written.string is None or string.cause not in (None, Cause.TEMPLATE):
        return None
    if string.unknown and re.search(_CONTROL, as_written.source.text[as_written.start : as_written.end]):
        return None
    return value_of(as_written)


def joined_line_starts(text: Value) -> set[int]:
    """The offsets in a script of the lines that YAML joined to the one before."""
    strings = {id(part.written.string): part.written.string for part in text.parts if part.written}
    folds = {key: folded_line_starts(string) for key, string in strings.items()}
    starts, offset = set(), 0
    for part in text.parts:
        length = 1 if part.text is None else len(part.text)
        if (place := part.written) and not part.use:
            end = min(place.end, place.start + length)
            starts |= {offset + one - place.start for one in folds[id(place.string)] if place.start <= one < end}
        offset += length
    return starts
