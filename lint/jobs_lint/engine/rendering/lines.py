"""Finds the line of a template, or of any file, that a rendered line came from."""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import NamedTuple

from jobs_lint.engine.rendering.outputs import Output, Stretch
from jobs_lint.syntax.nodes import Node, point
from jobs_lint.syntax.source import Source

_TAG = re.compile(r"\{\{.{0,500}?\}\}")
_REACH = 12  # how many lines around it are compared, to choose between equal lines


class _Line(NamedTuple):
    source: Source
    start: int
    text: str
    pieces: list[str]  # what stands between its tags

    def could_print(self, rendered: str) -> bool:
        first, *rest = self.pieces
        if not rest:
            return first == rendered
        if not (rendered.startswith(first) and rendered.endswith(rest[-1])):
            return False
        position = len(first)
        for piece in rest:
            if (position := rendered.find(piece, position)) < 0:
                return False
            position += len(piece)
        return True


def origin_of(stretch: Stretch, output: Output, sources: Iterable[Source]) -> Node | None:
    """The sources come likeliest first. For a block that a tag prints whole, it is the key above the block."""
    files = [_lines_of(source) for source in sources]
    for index in _with_enclosing_lines(stretch.line, output.lines):
        if line := _best_match(index, output.lines, files):
            return _place(line, output.text_of(stretch) if index == stretch.line else "")
    return None


def place_within(string: Node, stretch: Stretch, output: Output) -> Node:
    """The same word of the same line, in the string that a rendered one is a copy of."""
    own_lines = [line for line in _lines_of(string.source) if string.start < line.start < string.end]
    line = _best_match(stretch.line, output.lines, [own_lines])
    return _place(line, output.text_of(stretch)) if line else string.part(output.text_of(stretch))


@lru_cache(maxsize=64)
def _lines_of(source: Source) -> list[_Line]:
    """Without those that are nothing but tags, since they could print anything."""
    lines = []
    for found in re.finditer(r"\S[^\r\n]*", source.text):
        text = found[0].rstrip()
        pieces = [piece.strip() for piece in _TAG.split(text)]
        if re.search(r"\w", "".join(pieces)):
            lines.append(_Line(source, found.start(), text, pieces))
    return lines


def _with_enclosing_lines(index: int, lines: Sequence[str]) -> Iterable[int]:
    depth = len(lines[index]) + 1
    for above in range(index, -1, -1):
        own_depth = len(lines[above]) - len(lines[above].lstrip(" -"))
        if lines[above].strip() and own_depth < depth:
            depth = own_depth
            yield above


def _best_match(index: int, rendered: Sequence[str], files: list[list[_Line]]) -> _Line | None:
    text = rendered[index].strip()
    matches = [(lines, number) for lines in files for number, line in enumerate(lines) if line.could_print(text)]
    above = [line.strip() for line in reversed(rendered[max(index - _REACH, 0) : index])]
    below = [line.strip() for line in rendered[index + 1 : index + _REACH]]

    def likeness(match: tuple[list[_Line], int]) -> tuple[bool, int, int]:
        lines, number = match
        pieces = lines[number].pieces  # a line that begins with a tag could print almost any
        before, after = lines[max(number - _REACH, 0) : number][::-1], lines[number + 1 : number + _REACH]
        return bool(pieces[0]), _in_step(above, before) + _in_step(below, after), sum(map(len, pieces))

    if not matches:
        return None
    lines, number = max(matches, key=likeness)
    return lines[number]


def _in_step(rendered: list[str], lines: list[_Line]) -> int:
    """How many of the rendered lines these could print, in their order."""
    count = position = 0
    for text in rendered:
        ahead = (later for later in range(position, len(lines)) if lines[later].could_print(text))
        if (found := next(ahead, None)) is not None:
            count, position = count + 1, found + 1
    return count


def _place(line: _Line, marked: str) -> Node:
    column = line.text.find(marked) if marked else -1
    start, length = (line.start + column, len(marked)) if column >= 0 else (line.start, len(line.text))
    return point(line.source, start, start + length)
