"""`# jobs-lint: ignore[rule, rule] reason` and `ignore-file[...]` comments, and the annotation `jobs-lint/ignore`."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator

from jobs_lint.config.selection import Names
from jobs_lint.results import Finding
from jobs_lint.syntax.documents import Document
from jobs_lint.syntax.nodes import Node, Scalar, point
from jobs_lint.syntax.source import Source

ANNOTATION = "jobs-lint/ignore"
_COMMENT = r"(?<![^\s])#[ \t]{0,9}jobs-lint:[ \t]{0,9}(?:(ignore(?:-file)?)\[([^\]\[\r\n]*)\])?"
# Neither a comment nor a template's `if` or `end`, whose indentation means nothing.
_CONTENT_LINE = r"(?m)^([ \t]*)(?!\{%|\{\{-? ?(?:if|else|end|range|with)\b)([^\s#].*)"


def may_suppress(text: str) -> bool:
    return "jobs-lint:" in text or ANNOTATION in text


class _Entry:
    """One name in one comment or annotation."""

    def __init__(self, name: str, node: Node, comment: int, whole_file: bool) -> None:
        self.name, self.node, self.comment, self.whole_file = name, node, comment, whole_file
        self.start, self.end = 0, len(node.source.text) + 1
        self.is_used = False
        self.is_comment = True  # false once it turns out to be inside a string
        self.script: Node | None = None  # the `|` string that it is in, if any

    def reaches(self, offset: int) -> bool:
        """In a script it is the shell's comment, and says nothing about the rest of the file."""
        if self.is_comment:
            return self.start <= offset <= self.end
        is_in_script = self.script is not None and self.script.span[1] <= offset < self.script.end
        return is_in_script and self.start <= offset <= self.end


class Suppressions:
    def __init__(self, source: Source, names: Names) -> None:
        self._source, self._names = source, names
        self._entries = list(_entries(source))
        self._annotations: list[_Entry] = []
        self._offsets = [entry.comment for entry in self._entries]
        _set_ranges(source, [entry for entry in self._entries if not entry.whole_file])

    def note_strings(self, document: Document) -> None:
        """Text inside a string is no comment. A document inside a string has comments of its own again."""
        if within := self._between(document.extent.start, document.extent.end):
            for entry in within:
                entry.is_comment = True
            for node in (node for node in document.outline.nodes if type(node) is Scalar):
                is_block = node.source.text[node.start] in "|>"
                for entry in self._between(node.span[1] if is_block else node.start, node.end):
                    entry.is_comment, entry.script = False, node if is_block else None

    def note_annotation(self, item: Node) -> None:
        """It covers the whole object. Unlike a comment, it survives JSON and any pipe."""
        annotation = item.get("metadata", "annotations", ANNOTATION)
        for name in re.findall(r"[^\s,]+", annotation.text):
            entry = _Entry(name, annotation.part(name), annotation.start, whole_file=False)
            entry.start, entry.end = item.span[0], item.end
            self._annotations.append(entry)

    def unsilenced(self, findings: list[Finding]) -> list[Finding]:
        """The findings that no comment covers."""
        waiting = sorted((one for one in self._all if one.is_comment or one.script), key=lambda one: -one.start)
        active: dict[str, list[_Entry]] = {}
        left = []
        for finding in sorted(findings, key=lambda one: (one.line, one.column)):
            offset = self._source.offset(finding.line, finding.column)
            while waiting and waiting[-1].start <= offset:
                active.setdefault(waiting[-1].name, []).append(waiting.pop())
            covering = [_innermost(active.get(name, []), offset) for name in self._names.of_rule(finding.rule)]
            for entry in filter(None, covering):
                entry.is_used = True
            if not any(covering):
                left.append(finding)
        return left

    def covering(self, rule: str, offset: int) -> list[Node]:
        """The names in comments that silence a rule at a place."""
        covering = [one for one in self._all if one.name in self._names.of_rule(rule) and one.reaches(offset)]
        for entry in covering:
            entry.is_used = True
        return [entry.node for entry in covering]

    def unused(self) -> Iterator[tuple[str, Node]]:
        return ((entry.name, entry.node) for entry in self._all if entry.is_comment and not entry.is_used)

    @property
    def _all(self) -> list[_Entry]:
        return self._entries + self._annotations

    def _between(self, start: int, end: int) -> list[_Entry]:
        return self._entries[bisect_left(self._offsets, start) : bisect_right(self._offsets, end - 1)]


def _innermost(nested: list[_Entry], offset: int) -> _Entry | None:
    """Drops the entries that end before the offset."""
    while nested and nested[-1].end < offset:
        nested.pop()
    return next((entry for entry in reversed(nested) if entry.reaches(offset)), None)


def _entries(source: Source) -> Iterator[_Entry]:
    for comment in re.finditer(_COMMENT, source.text):
        names = list(re.compile(r"[^\s,]+").finditer(source.text, *comment.span(2))) if comment[2] else []
        for name in names:
            yield _Entry(name[0], point(source, *name.span()), comment.start(), comment[1] == "ignore-file")
        if not names and (comment[1] or source.text.startswith(("ignore", "disable", "skip"), comment.end())):
            yield _Entry(
                "", point(source, comment.start(), source.line_span(comment.start())[1]), comment.start(), True
            )


def _set_ranges(source: Source, entries: list[_Entry]) -> None:
    """Each entry covers its own line, or the next if it stands alone, and the block that opens there."""
    waiting = entries[::-1]
    # The blocks still open: their column, whether a list at that same column belongs to them, and their entries.
    blocks: list[tuple[int, bool, list[_Entry]]] = []
    for line in re.finditer(_CONTENT_LINE, source.with_line_feeds) if entries else ():
        column, content = len(line[1]), line[2]
        is_item = content[:2] in ("- ", "-", "-\r")
        while blocks and (column < blocks[-1][0] or (column == blocks[-1][0] and not (is_item and blocks[-1][1]))):
            for entry in blocks.pop()[2]:
                entry.end = line.start() - 1
        here = []
        while waiting and waiting[-1].comment < line.end():
            here.append(waiting.pop())
            here[-1].start = min(line.start(), here[-1].comment)
        if here:
            blocks.append((column, not is_item, here))
    for entry in waiting:
        entry.start = entry.comment
