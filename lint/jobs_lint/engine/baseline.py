"""The findings that a team has accepted for now."""

import json
import os
from collections import Counter
from typing import NamedTuple

from jobs_lint.errors import JobsLintError, Unreadable
from jobs_lint.reading.files import read_bytes, write_atomically
from jobs_lint.results import Finding, Result

VERSION = 1


class Entry(NamedTuple):
    """It has no line, so it survives edits elsewhere in the file."""

    path: str  # relative to the baseline file
    rule: str
    object: str
    field: str


class Baseline:
    def __init__(self, path: str) -> None:
        self.path, self._folder = path, os.path.dirname(os.path.abspath(path))
        self.entries: Counter[Entry] = Counter()

    def load(self) -> "Baseline":
        try:
            stored = json.loads(read_bytes(self.path, named=True))
            if (version := stored["version"]) != VERSION:
                raise JobsLintError(f"{self.path}: baseline format {version} is not known here; upgrade jobs-lint")
            for row in stored["findings"]:
                self.entries[Entry(*(str(row[field]) for field in Entry._fields))] += int(row.get("count", 1))
        except Unreadable as error:
            raise JobsLintError(f"{self.path}: {error}; make a baseline with --write-baseline") from None
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError, OverflowError) as error:
            raise JobsLintError(f"{self.path} is not a jobs-lint baseline ({type(error).__name__}: {error})") from None
        return self

    def subtract_from(self, result: Result) -> list[Entry]:
        """Take the accepted findings out of a result. Returns the entries that no finding needed."""
        left, new = self.entries.copy(), []
        for finding in result.findings:
            if left[entry := self._entry(finding)] > 0:
                left[entry] -= 1
            else:
                new.append(finding)
        result.baselined, result.findings = len(result.findings) - len(new), new
        read = self._fully_read(result)
        return sorted(entry for entry in +left if entry.path in read)

    def rewrite(self, result: Result) -> None:
        """Accept this run's findings. Entries for files that it did not read stay, while those files exist."""
        read = self._fully_read(result)
        entries = Counter(map(self._entry, result.findings))
        for entry, count in self.entries.items():
            if entry.path not in read and os.path.exists(os.path.join(self._folder, entry.path)):
                entries[entry] = max(count, entries[entry])
        rows = [entry._asdict() | ({"count": count} if count > 1 else {}) for entry, count in sorted(entries.items())]
        lines = ",".join(f"\n    {json.dumps(row)}" for row in rows)
        write_atomically(self.path, f'{{\n  "version": {VERSION},\n  "findings": [{lines}\n  ]\n}}\n'.encode())

    def location(self, entry: Entry) -> str:
        return os.path.join(self._folder, entry.path)

    def _entry(self, finding: Finding) -> Entry:
        return Entry(self._relative(finding.path), finding.rule, finding.object, finding.stable_field)

    def _fully_read(self, result: Result) -> set[str]:
        broken = {finding.path for finding in result.findings if finding.rule == "invalid-yaml"}
        return set(map(self._relative, result.read - broken - {entry.path for entry in result.skipped}))

    def _relative(self, path: str) -> str:
        return os.path.relpath(path, self._folder).replace(os.sep, "/")
