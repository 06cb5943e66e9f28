"""The text of one render, and what the rules find in it."""

import re
from bisect import bisect_right
from collections.abc import Callable
from functools import cached_property
from typing import NamedTuple

from jobs_lint.results import Finding, Related, Result
from jobs_lint.syntax.extents import split
from jobs_lint.syntax.nodes import Node
from jobs_lint.syntax.source import Source
from jobs_lint.workspace.renders.base import roots_in

CheckSource = Callable[[Source], Result]

_TEMPLATE_NAME = re.compile(r"(?m)^# Source: (.+)")
_BLOCK_HEADER = re.compile(r"[|>][-+0-9]*")


class Stretch(NamedTuple):
    """A part of one line. Both count from 0."""

    line: int
    start: int
    end: int


class Output:
    """It goes under the path of its values file or kustomization, and so has that file's config and neighbours."""

    def __init__(self, path: str, text: str, check: CheckSource) -> None:
        self._named_text, self._check = text, check
        self.source = Source(path, _TEMPLATE_NAME.sub("#", text))
        self.lines = re.split(r"\r\n?|\n", self.source.text)

    @cached_property
    def result(self) -> Result:
        return self._check(self.source)

    @cached_property
    def findings(self) -> list[Finding]:
        """Those in this text. One can also be in a file of the repository that a rendered job mounts."""
        return [finding for finding in self.result.findings if finding.path == self.source.path]

    @cached_property
    def roots(self) -> list[Node]:
        return roots_in(split(self.source))

    def offset(self, place: Finding | Related) -> int:
        return self.source.offset(place.line, place.column)

    def stretch(self, finding: Finding) -> Stretch:
        is_on_header = _BLOCK_HEADER.fullmatch(self.lines[finding.line - 1], finding.column - 1)
        if is_on_header and finding.line < len(self.lines):  # its first line tells more of where it comes from
            first = self.lines[finding.line]
            return Stretch(finding.line, len(first) - len(first.lstrip()), len(first))
        end = finding.end_column - 1 if finding.end_line == finding.line else len(self.lines[finding.line - 1])
        return Stretch(finding.line - 1, finding.column - 1, end)

    def text_of(self, stretch: Stretch) -> str:
        return self.lines[stretch.line][stretch.start : stretch.end]

    def template_name(self, line: int) -> str:
        """What helm says that it rendered a line from."""
        index = bisect_right(self._templates, (line, "")) - 1
        return self._templates[index][1] if index >= 0 else ""

    def identity(self, finding: Finding) -> tuple[str, str, str]:
        """What stays the same of a finding in a render with other values."""
        return finding.rule, self.template_name(finding.line - 1), finding.stable_field

    @cached_property
    def _templates(self) -> list[tuple[int, str]]:
        lines = re.split(r"\r\n?|\n", self._named_text)
        return [(index, found[1]) for index, line in enumerate(lines) if (found := _TEMPLATE_NAME.match(line))]
