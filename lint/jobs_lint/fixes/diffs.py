"""The unified diff of a fixed file. The splices tell which lines stayed, so no slow search for them is needed."""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from jobs_lint.fixes.splices import Splice

_CONTEXT = 3
_LINE = r"[^\n]*\n|[^\n]+"


class _Change(NamedTuple):
    """Lines of the old text, and the lines of the new one that take their place."""

    old: range
    new: range


def follow_lines(before: str, after: str, passes: list[list[Splice]]) -> list[tuple[int, int]]:
    """The index before and after of each line whose start outlasts every pass of splices."""
    starts = dict(enumerate(_line_starts(before)))
    for splices in passes:
        starts = _moved(starts, splices)
    line_at = {offset: line for line, offset in enumerate(_line_starts(after))}
    return [(line, line_at[offset]) for line, offset in starts.items() if offset in line_at]


def unified_diff(path: str, before: str, after: str, followed: list[tuple[int, int]]) -> str:
    old, new = _lines(before), _lines(after)
    kept = [(first, second) for first, second in followed if old[first] == new[second]]
    lines = [line for hunk in _hunks(kept, len(old), len(new)) for line in _hunk_lines(hunk, old, new)]
    body = "".join(line if line.endswith("\n") else f"{line}\n\\ No newline at end of file\n" for line in lines)
    return f"--- a/{path}\n+++ b/{path}\n{body}" if body else ""


def _lines(text: str) -> list[str]:
    return re.findall(_LINE, text)


def _line_starts(text: str) -> list[int]:
    return [found.start() for found in re.finditer(_LINE, text)]


def _moved(starts: dict[int, int], splices: list[Splice]) -> dict[int, int]:
    waiting, moved = sorted(splices, reverse=True), {}
    shift, replaced_up_to = 0, -1
    for line, offset in starts.items():
        while waiting and waiting[-1].start < offset:
            start, replaced_up_to, text = waiting.pop()
            shift += len(text) - (replaced_up_to - start)
        if offset > replaced_up_to:
            moved[line] = offset + shift
    return moved


def _hunks(kept: list[tuple[int, int]], old_length: int, new_length: int) -> list[list[_Change]]:
    hunks: list[list[_Change]] = []
    for above, below in pairwise([(-1, -1), *kept, (old_length, new_length)]):
        change = _Change(old=range(above[0] + 1, below[0]), new=range(above[1] + 1, below[1]))
        if not (change.old or change.new):
            continue
        if hunks and change.old.start - hunks[-1][-1].old.stop <= 2 * _CONTEXT:
            hunks[-1].append(change)
        else:
            hunks.append([change])
    return hunks


def _hunk_lines(hunk: list[_Change], old: list[str], new: list[str]) -> Iterator[str]:
    first, last = hunk[0], hunk[-1]
    lead, trail = min(_CONTEXT, first.old.start), min(_CONTEXT, len(old) - last.old.stop)
    old_span = _span(first.old.start - lead, last.old.stop + trail)
    new_span = _span(first.new.start - lead, last.new.stop + trail)
    yield f"@@ -{old_span} +{new_span} @@\n"
    shown = first.old.start - lead
    for change in hunk:
        yield from (f" {line}" for line in old[shown : change.old.start])
        yield from (f"-{old[index]}" for index in change.old)
        yield from (f"+{new[index]}" for index in change.new)
        shown = change.old.stop
    yield from (f" {line}" for line in old[shown : shown + trail])


def _span(start: int, stop: int) -> str:
    return f"{start + 1}" if stop - start == 1 else f"{start + 1},{stop - start}"
