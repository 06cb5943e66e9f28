"""What a run gives back. These types are plain data, so they cross process boundaries cheaply."""

from collections.abc import Iterable
from typing import NamedTuple


class Excerpt(NamedTuple):
    """A line of source with secrets hidden, and the stretch of it to underline."""

    text: str
    start: int
    end: int


class Related(NamedTuple):
    path: str
    line: int
    column: int
    message: str
    excerpt: Excerpt | None = None


class Finding(NamedTuple):
    rule: str
    group: str
    severity: str
    message: str
    help: str
    path: str
    line: int
    column: int
    end_line: int
    end_column: int
    object: str
    field: str
    related: tuple[Related, ...]
    fix: str | None
    stable_field: str  # `field` with list items named instead of numbered, so that it survives edits
    excerpt: Excerpt
    stops_reading: bool = False  # it is about a document that could not be read, and so was not checked
    render: str = ""  # for a finding in what helm or kustomize printed: the chart and values, or the overlay
    rendered: tuple[Related, ...] = ()  # and the lines of that output which it rests on, its own first


def place_of(finding: Finding) -> tuple[str, int, int, str]:
    return finding.path, finding.line, finding.column, finding.rule


class Checked(NamedTuple):
    path: str
    line: int
    kind: str
    name: str
    templated: bool
    patched: bool = False  # it is a patch, or an overlay made a part of it unknown
    launch: str = ""  # for a job: the launch as it was understood, or why none was
    render: str = ""  # for a rendered object: the chart and values, or the overlay


class Skipped(NamedTuple):
    path: str
    reason: str


class Suppressed(NamedTuple):
    """A finding that a comment or an annotation silences."""

    path: str
    line: int
    column: int
    rule: str
    reason: str


class Result:
    def __init__(self, parts: "Iterable[Result]" = ()) -> None:
        self.findings: list[Finding] = []
        self.checked: list[Checked] = []
        self.skipped: list[Skipped] = []
        self.suppressed: list[Suppressed] = []
        self.failures: list[Skipped] = []  # the part of `skipped` that makes the run itself fail
        self.read: set[str] = set()  # every file that was opened, ours or not
        self.rendered: set[str] = set()  # every file that a render was made from
        self.targets: set[str] = set()
        self.baselined = 0
        self.older = 0  # findings left out because an earlier revision had them
        self.fixed = 0
        for part in parts:
            self.findings += part.findings
            self.checked += part.checked
            self.skipped += part.skipped
            self.suppressed += part.suppressed
            self.failures += part.failures
            self.read |= part.read
            self.rendered |= part.rendered
            self.targets |= part.targets
        # Several jobs can lead to the same comment in another file.
        self.findings = sorted(dict.fromkeys(self.findings), key=place_of)
        self.suppressed = sorted(set(self.suppressed))
        self.checked.sort(key=lambda entry: (entry.path, entry.line))
        self.skipped, self.failures = sorted(set(self.skipped)), sorted(set(self.failures))
        ours = {entry.path for group in (self.findings, self.checked, self.skipped) for entry in group}
        self.ignored = self.read - ours - self.rendered

    def fail(self, path: str, reason: str) -> None:
        self.skipped.append(Skipped(path, reason))
        self.failures.append(Skipped(path, reason))
