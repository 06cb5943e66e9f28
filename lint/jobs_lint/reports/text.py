"""Findings with their source lines, for people."""

from collections.abc import Iterator, Sequence

from click import style

from jobs_lint.catalogue import Rule
from jobs_lint.reports.common import plain, plain_path, summary
from jobs_lint.results import Excerpt, Finding, Related, Result

COLOURS = {"error": "red", "warning": "yellow"}


def render(result: Result, rules: Sequence[Rule]) -> str:
    lines = [line for finding in _without_repeats(result.findings) for line in _block(finding)]
    return "\n".join([*lines, *summary(result), ""])


def _without_repeats(findings: list[Finding]) -> Iterator[Finding]:
    """What is said twice of one object, as of its Master and its Worker, is shown once with both places."""
    alike: dict[object, list[Finding]] = {}
    for one in findings:
        words = (one.path, one.object, one.rule, one.severity, one.message, one.help)
        alike.setdefault(words if one.object else one, []).append(one)
    for first, *others in alike.values():
        related = list(first.related)
        for one in others:
            related += [Related(one.path, one.line, one.column, "also here", one.excerpt), *one.related]
        yield first._replace(related=tuple(dict.fromkeys(related)))


def _block(finding: Finding) -> Iterator[str]:
    colour = COLOURS[finding.severity]
    own = Related(finding.path, finding.line, finding.column, "", finding.excerpt)
    places = [own, *(one for one in finding.related if one.excerpt)]
    width = max(len(str(max(one.line for one in (*places, *finding.rendered)))), 2)
    heading = style(f"{finding.severity}[{finding.rule}]", fg=colour, bold=True)
    yield heading + style(f": {plain(finding.message)}", bold=True)
    yield f"{' ' * width}{style('-->', fg='blue')} {plain(finding.path)}:{finding.line}:{finding.column}"
    yield _gutter(width)
    yield from _marked_lines(places, colour, width)
    if finding.rendered:
        yield f"{_gutter(width, sign='=')} {plain(finding.render)} renders as:"
        yield from _marked_lines(finding.rendered, colour, width)
    for one in finding.related:
        if not one.excerpt:
            place = f"{plain_path(one.path)}:{one.line}:{one.column}"
            yield f"{_gutter(width, sign='=')} note: {place}: {plain(one.message)}"
    if finding.help:
        yield f"{_gutter(width, sign='=')} {style('help', bold=True)}: {plain(finding.help)}"
    yield ""


def _marked_lines(places: Sequence[Related], colour: str, width: int) -> Iterator[str]:
    """The first place is the fault's own."""
    shown: tuple[int, str] | None = None
    for place in sorted(places, key=lambda one: one.line):
        line, excerpt = place.line, place.excerpt or Excerpt("", 0, 0)
        if shown and line > shown[0] + 1:
            yield style("...", fg="blue")
        if shown != (line, excerpt.text):
            yield f"{_gutter(width, line)} {_shown(excerpt.text)}".rstrip()
        shown = line, excerpt.text
        indent, length = _underline(excerpt)
        sign, mark_colour = ("^", colour) if place is places[0] else ("-", "blue")
        mark = style(f"{sign * length} {plain(place.message)}".rstrip(), fg=mark_colour)
        yield f"{_gutter(width)} {' ' * indent}{mark}"


def _gutter(width: int, label: object = "", sign: str = "|") -> str:
    return style(f"{label:>{width}} {sign}", fg="blue")


def _shown(text: str) -> str:
    return plain(text.replace("\t", "    "))


def _underline(excerpt: Excerpt) -> tuple[int, int]:
    before, through = (_width(_shown(excerpt.text[:end])) for end in (excerpt.start, excerpt.end))
    return before, max(through - before, 1)


def _width(text: str) -> int:
    if text.isascii():
        return len(text)
    from unicodedata import combining, east_asian_width

    return sum(0 if combining(letter) else 2 if east_asian_width(letter) in "WF" else 1 for letter in text)
