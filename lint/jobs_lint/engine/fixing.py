"""Fixes the files that a run found fixable."""

from collections.abc import Iterator
from typing import NamedTuple

from jobs_lint.engine.linter import Input, Linter
from jobs_lint.engine.redaction import Redactor
from jobs_lint.errors import Unreadable
from jobs_lint.results import Result
from jobs_lint.syntax.documents import OpaqueTemplate, read
from jobs_lint.syntax.extents import split
from jobs_lint.syntax.parser import BadYaml
from jobs_lint.syntax.source import Source


class Fixed(NamedTuple):
    input: Input
    before: Source
    after: Source
    fixes: int

    def diff(self) -> str:
        """A unified diff, with secrets hidden."""
        from difflib import unified_diff

        old, new = (_redacted(source).split("\n") for source in (self.before, self.after))
        sides = [[f"{line}\n" for line in lines[:-1]] + lines[-1:] * bool(lines[-1]) for lines in (old, new)]
        lines = unified_diff(sides[0], sides[1], f"a/{self.input.path}", f"b/{self.input.path}")
        return "".join(line if line.endswith("\n") else f"{line}\n\\ No newline at end of file\n" for line in lines)


def fix_all(linter: Linter, inputs: list[Input], result: Result, *, unsafe: bool) -> Iterator[Fixed]:
    fixable = {finding.path for finding in result.findings if finding.fix == "safe" or (finding.fix and unsafe)}
    for one in inputs:
        if one.path in fixable and (before := linter.open(one)):
            after, count = linter.fix(before, unsafe=unsafe)
            if count:
                yield Fixed(one, before, after, count)


def _redacted(source: Source) -> str:
    pieces = ["\ufeff"] if source.encoding == "utf-8-sig" else []
    for extent in split(source):
        try:
            document = read(extent)
        except (BadYaml, OpaqueTemplate, Unreadable):
            document = None
        pieces.append(Redactor(extent, document).text(extent.start, extent.end))
    return "".join(pieces)
