"""Keeps secrets out of snippets, messages and diffs, whichever rules are on."""

import re
from bisect import bisect_left

from jobs_lint.credentials import spans_in_text, spans_in_tree
from jobs_lint.syntax.documents import Document
from jobs_lint.syntax.extents import Extent

_HIDDEN = "***"


class Redactor:
    def __init__(self, extent: Extent, document: Document | None) -> None:
        self._text = text = extent.source.text
        spans = list(spans_in_text(text, extent.start, extent.end))
        if document:
            spans += spans_in_tree(document.outline.nodes)
        else:  # with no tree to tell which variable a value belongs to, hide them all
            values = re.compile(r"""value["']?:? *([^\r\n]+)""").finditer(text, extent.start, extent.end)
            spans += [value.span(1) for value in values]
        self._spans: list[tuple[int, int]] = []
        for start, end in sorted(spans):
            if self._spans and start <= self._spans[-1][1]:
                self._spans[-1] = self._spans[-1][0], max(end, self._spans[-1][1])
            else:
                self._spans.append((start, end))

    def _overlapping(self, start: int, end: int) -> list[tuple[int, int]]:
        spans = self._spans[max(bisect_left(self._spans, (start,)) - 1, 0) : bisect_left(self._spans, (end,))]
        return [(max(a, start), min(b, end)) for a, b in spans if b > start]

    def text(self, start: int, end: int) -> str:
        """A stretch of the file with a star for each character of a secret, so that columns hold."""
        pieces, done = [], start
        for a, b in self._overlapping(start, end):
            pieces += [self._text[done:a], re.sub(r"\S", "*", self._text[a:b])]
            done = b
        return "".join([*pieces, self._text[done:end]])

    def message(self, message: str, start: int, end: int) -> str:
        """A message about the stretch between two offsets, without the secrets that are written there."""
        for a, b in self._overlapping(start, end)[:50]:
            secret = self._text[a:b].lstrip("|>-+").strip().strip("\"'").split("\n")[0]
            if secret:  # a long value is quoted only in part
                head, tail = re.escape(secret[:8]), r"[^`\"]*" if len(secret) > 8 else ""
                message = re.sub(rf"(?<![^\W_]){head}{tail}(?![^\W_])", _HIDDEN, message)
        for a, b in sorted(set(spans_in_text(message, 0, len(message), certain=True)), reverse=True):
            message = message[:a] + _HIDDEN + message[b:]
        return message
