"""ytt keeps its template in comments."""

import re
from bisect import bisect_right

from jobs_lint.syntax.nodes import Node, Scalar

_MARK = re.compile(r"#@(?: |[a-z]+/[a-z])")  # code, or an annotation such as `#@overlay/match`


def ytt_marks(root: Node, text: str, base: int) -> list[int]:
    """The offsets of the comments that are ytt's. The same characters in a string or further into a comment are not."""
    strings = sorted(_strings(root))
    marks, line_end = [], 0
    for sign in re.finditer(r"(?<!\S)#", text):
        offset = base + sign.start()
        index = bisect_right(strings, (offset, offset)) - 1
        if offset < line_end or (index >= 0 and offset < strings[index][1]):
            continue
        line_end = root.source.line_span(offset)[1]
        if _MARK.match(text, sign.start()):
            marks.append(offset)
    return marks


def _strings(root: Node) -> list[tuple[int, int]]:
    spans = []
    for node in root.walk():
        spans.append((node.key_start, node.key_end))
        if type(node) is Scalar:
            is_block = node.source.text.startswith(("|", ">"), node.start)  # its first line may have a comment
            spans.append((node.span[1] if is_block else node.start, node.end))
    return spans
