"""Makes a template parse as YAML without rendering it.

The masked text is as long as the original, so every offset keeps its meaning. A tag that prints a value
becomes a filler that reads like a shell variable. A line that holds only tags becomes empty lines, which are
harmless even inside a block string.
"""

import re
from bisect import bisect_right
from collections.abc import Iterator
from enum import Enum, auto
from typing import NamedTuple

# Marks for the tags' characters while lines are classified. YAML forbids all three in a file.
_SILENT, _VALUE, _BLOCK = "\x01", "\x02", "\x03"
DEFINITION = "\0"  # the condition of a named template, which prints nothing where it stands
_TERRAFORM_DIRECTIVE = r"%\{~? ?(?:if|for|else|endif|endfor)\b[^{}\n]*\}"
_VARIABLE = r"\$\{(?:[^{}\n]|\{[^{}\n]*\})*\}|\{\w+\}|%[A-Za-z_][\w.-]*%|%\(\w+\)[sd]|@[A-Z_]+@"
_OPENER = rf"\{{\{{|\{{%|(?<!\$)\{{#|{_TERRAFORM_DIRECTIVE}|{_VARIABLE}"
# What prints YAML or a part of it, rather than one value.
_PRINTS_YAML = r"(?i)yaml|json|indent|\b(?:include|template|tpl|printf?|ternary|super|caller)\b|^\{"
_LONE_VARIABLE = r"(?m)(?<=^)[ \t]*(\$\w+|\$\(\w+\)|<[A-Za-z][^<>\n]*>)[ \t\r]*$"
_STRING_OR_CLOSER = r'"(?:[^"\\\n]|\\.){0,300}"|`[^`]{0,2000}`|\}\}'
# What precedes a tag that may print a key, the space after one, or a mapping to merge.
_PLACE_OF_SYNTAX = re.compile(r"[ -]*(?:\w[\w./-]*:|<<: *)?")
_LONGEST_LEAD = 200


class _Effect(Enum):
    OPEN = auto()
    ELSE = auto()
    CLOSE = auto()
    NOTHING = auto()
    PRINT = auto()


_EFFECTS = {
    **dict.fromkeys(("if", "range", "with", "block", "for"), _Effect.OPEN),
    **dict.fromkeys(("else", "elif"), _Effect.ELSE),
    **dict.fromkeys(("end", "endif", "endfor", "endwith", "endblock", "endmacro", "endset"), _Effect.CLOSE),
    **dict.fromkeys(("break", "continue", "fail"), _Effect.NOTHING),
}


class _Tag(NamedTuple):
    start: int
    end: int
    effect: _Effect
    indent: int | None = None  # what Helm's `indent` or `nindent` gives its output
    own_line: bool = False
    condition: str = ""
    prints_yaml: bool = False


class Hole(NamedTuple):
    """A place where the template prints lines of its own, indented by at least `column`."""

    offset: int
    column: int


class Branch:
    def __init__(self, start: int, end: int, condition: str = "", holds: bool = True) -> None:
        self.start, self.end = start, end
        self.opening, self.closed = start, end  # the same stretch with its tags
        self.condition, self.holds = condition.removeprefix("not "), holds != condition.startswith("not ")


class Branches:
    """Which branch of which `if` or loop each offset lies in."""

    def __init__(self, tags: list[_Tag], base: int, length: int) -> None:
        stack = [Branch(base, base + length)]
        self.offsets = [base]
        self._branches = stack[:]
        for tag in tags:
            closed = None
            if tag.effect in (_Effect.ELSE, _Effect.CLOSE) and len(stack) > 1:
                closed = stack.pop()
                closed.end, closed.closed = base + tag.start, base + tag.end
            if tag.effect is _Effect.OPEN:
                stack.append(Branch(base + tag.end, base + length, tag.condition))
                stack[-1].opening = base + tag.start
            elif tag.effect is _Effect.ELSE:
                opposite = (closed.condition, not closed.holds) if closed else ("", True)
                stack.append(Branch(base + tag.end, base + length, *opposite))
            if tag.effect in (_Effect.OPEN, _Effect.ELSE, _Effect.CLOSE):
                self.offsets.append(base + tag.start)
                self._branches.append(stack[-1])

    def at(self, offset: int) -> Branch:
        return self._branches[max(bisect_right(self.offsets, offset) - 1, 0)]

    @property
    def definitions(self) -> list[Branch]:
        return [one for one in dict.fromkeys(self._branches) if one.condition == DEFINITION]

    def not_implied_by(self, offset: int) -> list[Branch]:
        """The branches that need not be rendered when this offset is."""
        taken = self.at(offset)
        return [
            one
            for one in dict.fromkeys(self._branches)
            if not one.start <= offset < one.end and (one.condition, one.holds) != (taken.condition, taken.holds)
        ]

    def splits(self, start: int, end: int) -> bool:
        """Whether a branch begins or ends between two offsets."""
        return bisect_right(self.offsets, start) != bisect_right(self.offsets, end - 1)

    def coincide(self, first: int, second: int) -> bool:
        """Whether one of two places is rendered whenever the other is."""
        a, b = self.at(first), self.at(second)
        return a.start <= b.start <= b.end <= a.end or b.start <= a.start <= a.end <= b.end


class Masked(NamedTuple):
    text: str
    holes: list[Hole]
    branches: Branches
    shapers: list[tuple[int, int]]  # the tags that may decide the shape of the lines around them, not just a value


def definitions_in(text: str, base: int) -> list[Branch]:
    """The named templates: Helm's `define`, and Jinja's `macro` and `set`."""
    if not (("define" in text and "{{" in text) or "{%" in text):
        return []
    return Branches(list(_tags(text)), base, len(text)).definitions


def mask(text: str, base: int, dropped: list[Branch]) -> Masked:
    """Mask a document that stands at `base`. The `dropped` branches count as lines that cannot be known."""
    tags = list(_tags(text))
    tags += [_Tag(branch.start - base, branch.end - base, _Effect.PRINT, own_line=True) for branch in dropped]
    tags = list(_outermost(tags))
    pieces, done = [], 0
    for tag in tags:
        mark = _SILENT if tag.effect is not _Effect.PRINT else _BLOCK if tag.own_line else _VALUE
        pieces += [text[done : tag.start], mark * (tag.end - tag.start)]
        done = tag.end
    marked = "".join([*pieces, text[done:]])
    marked = re.sub(_LONE_VARIABLE, lambda line: line[0].replace(line[1], _VALUE * len(line[1])), marked)

    indents = {tag.start: tag.indent for tag in tags}
    lines, holes, offset = [], [], 0
    for line in marked.split("\n"):
        only_tags = not line.split("#", 1)[0].strip(f" \t\r{_SILENT}{_VALUE}{_BLOCK}")
        if line.lstrip().startswith("#"):
            lines.append(re.sub(f"[{_SILENT}-{_BLOCK}]", " ", line))
        else:
            for printed in re.finditer(f"[{_VALUE}{_BLOCK}]+" if only_tags else f"{_BLOCK}+", line):
                holes.append(Hole(base + offset + printed.start(), indents.get(offset + printed.start()) or 0))
            lines.append("\n" * len(line) if only_tags else _fill(line))
        offset += len(line) + 1
    shapers = [(base + tag.start, base + tag.end) for tag in tags if _may_shape(tag, text)]
    shapers += [(hole.offset, hole.offset + 1) for hole in holes]
    return Masked("\n".join(lines), holes, Branches(tags, base, len(text)), shapers)


def _may_shape(tag: _Tag, text: str) -> bool:
    if tag.effect is not _Effect.PRINT or tag.own_line or tag.prints_yaml or "\n" in text[tag.start : tag.end]:
        return True
    before = text[max(tag.start - _LONGEST_LEAD, 0) : tag.start].rpartition("\n")[2]
    return bool(_PLACE_OF_SYNTAX.fullmatch(before))


def _outermost(tags: list[_Tag]) -> Iterator[_Tag]:
    reached = 0
    for tag in sorted(tags, key=lambda tag: (tag.start, -tag.end)):
        if reached <= tag.start < tag.end:
            reached = tag.end
            yield tag


def _fill(line: str) -> str:
    content = line.lstrip(" ")
    rest = content.lstrip(_SILENT)
    # Tags that lead the line print nothing, so its indentation moves behind them.
    lead = "\n" * (len(content) - len(rest)) + " " * (len(line) - len(content))
    first, last = rest.find(_SILENT), rest.rfind(_SILENT)
    if first >= 0 and rest[first:last].strip(f"{_SILENT}{_BLOCK} "):  # a whole `if` within one value
        rest = rest[:first] + _VALUE * (last + 1 - first) + rest[last + 1 :]
    rest = re.sub(f"{_VALUE}+", lambda run: "$".ljust(len(run[0]), "_"), rest)
    return lead + rest.replace(_SILENT, " ").replace(_BLOCK, " ")


def _tags(text: str) -> Iterator[_Tag]:
    opener, position = re.compile(_OPENER), 0
    unclosed: set[str] = set()  # searching again for a closer that never comes would be quadratic
    while found := opener.search(text, position):
        start, position = found.span()
        if found[0].startswith("%{"):
            yield _classify(start, position, "{%", found[0].strip("%{}~ "))
            continue
        if found[0] not in ("{{", "{%", "{#"):
            yield _Tag(start, position, _Effect.PRINT)
            continue
        comment = found[0] == "{{" and text[position : position + 8].lstrip("- ").startswith("/*")
        style = "/*" if comment else found[0]
        end = -1 if style in unclosed else _end_of_tag(text, position, style)
        if end < 0:
            unclosed.add(style)
            continue
        yield _classify(start, end, style, text[position : end - 2].strip("-+ \t\r\n"))
        position = end


def _end_of_tag(text: str, position: int, style: str) -> int:
    if style == "{{":
        tokens = re.compile(_STRING_OR_CLOSER).finditer(text, position)
        return next((token.end() for token in tokens if token[0] == "}}"), -1)
    closer = re.compile({"/*": r"\*/\s{0,8}-?\}\}", "{%": r"%\}", "{#": r"#\}"}[style]).search(text, position)
    return closer.end() if closer else -1


def _classify(start: int, end: int, style: str, body: str) -> _Tag:
    word = re.split(r"[\s(]", body, maxsplit=1)[0]
    if style in ("/*", "{#") or re.match(r"\$\w*\s*:?=", body):
        return _Tag(start, end, _Effect.NOTHING)
    if word in ("define", "macro") or (word == "set" and style == "{%" and "=" not in body):
        return _Tag(start, end, _Effect.OPEN, condition=DEFINITION)
    if word in _EFFECTS:
        return _Tag(start, end, _EFFECTS[word], condition=body[2:].strip() if word == "if" else "")
    if style == "{%":
        return _Tag(start, end, _Effect.PRINT if word == "include" else _Effect.NOTHING, own_line=True)
    indent = re.search(r"\b(n?)indent (\d{1,3})\b", body)
    width, own_line = (int(indent[2]), bool(indent[1])) if indent else (None, False)
    return _Tag(start, end, _Effect.PRINT, width, own_line, prints_yaml=bool(re.search(_PRINTS_YAML, body)))
