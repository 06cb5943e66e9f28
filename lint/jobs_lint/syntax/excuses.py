"""Tells a syntax error that rendering may mend from one that it cannot."""

import re

from jobs_lint.syntax.extents import Extent
from jobs_lint.syntax.masking import Masked
from jobs_lint.syntax.parser import BadYaml

_KEY_LINE = re.compile(r"""( *)(?:- +)*["']?\w[\w./-]*["']?:(?:\s|$)""")
# A masked tag is what the parser stumbled on, and it may print nothing, a comma or the rest of an escape.
_FILLER = re.compile(r"""[\\&*!|>]\$_|\$_+(?![_"'])""")
# The tags of engines that are not masked, such as ERB and Mako, and what is left of a tag that a `---` cut in two.
_OTHER_SYNTAX = re.compile(r"(?m)<%|%>|\[%|\{[{%#]|[%#]\}|\$\{|^\s*(?:%|\[\[|#(?:if|else|end|for))")


def is_excused(error: BadYaml, masked: Masked, extent: Extent) -> bool:
    """Whether a tag may change the lines that the error rests on. A tag that prints one value cannot."""
    text, base = masked.text, extent.start
    place = error.offset - base
    if "has no anchor" in error.problem:  # any lines that are printed above may have it
        return any(start < error.offset for start, _ in masked.shapers)
    start, end = _lines_in_question(text, place, extent.source.column(error.offset))
    if _FILLER.match(text, place) or _OTHER_SYNTAX.search(text, start, end):
        return True
    end_in_source = extent.source.line_span(error.offset)[1]
    return any(first <= end_in_source and last > base + start for first, last in masked.shapers)


def _lines_in_question(text: str, place: int, column: int) -> tuple[int, int]:
    """From the key that the error's line would follow or belong to, down to the end of that line."""
    start = text.rfind("\n", 0, place) + 1
    end = len(text) if (found := text.find("\n", place)) < 0 else found
    line = text[start:end]
    depth = min(len(line) - len(line.lstrip(" ")), column)
    while start:
        start = text.rfind("\n", 0, start - 1) + 1
        if (key := _KEY_LINE.match(text, start)) and len(key[1]) <= depth:
            break
    return start, end
