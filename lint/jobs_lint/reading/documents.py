"""Splits a file into documents as kubectl does, and reads each, as a template if need be."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

from jobs_lint.errors import Unreadable
from jobs_lint.reading.masking import Branch, Branches, Masked, mask
from jobs_lint.reading.nodes import Node, forget
from jobs_lint.reading.outline import Outline
from jobs_lint.reading.parser import BadYaml, Repeat, Tree, parse
from jobs_lint.reading.scalars import KUBECTL, Dialect
from jobs_lint.reading.source import MIB, Source
from jobs_lint.reading.unknowns import PLACEHOLDER, mark_branches, mark_holes, mark_partial, mark_placeholders

MAX_DOCUMENT_SIZE = 16 * MIB
TOO_LARGE = f"it holds a document larger than {MAX_DOCUMENT_SIZE // MIB} MiB"
TEMPLATE_SUFFIXES = (".yaml-template", ".yml-template", ".template", ".tpl", ".tmpl", ".j2", ".jinja", ".jinja2")

_MOST_DROPPED_BRANCHES = 12
_TEMPLATE_LINE = r"(?m)^[ #]{0,200}(?:\{\{-? ?(?:if|range|with|include|toYaml|template|tpl)\b|\{%-? ?[a-z])"
_SEPARATOR = re.compile(r"\n(?=---(?:\s|$))")
_JSON_SEPARATOR = r'\}\s{0,9}\n(?=\{\s*")|\n(?=---(?:\s|$))'


class OpaqueTemplate(Exception):
    """A template whose shape cannot be told without rendering it."""


class Extent(NamedTuple):
    source: Source
    start: int
    end: int
    embedded: bool = False  # inside a string of another document

    @property
    def text(self) -> str:
        return self.source.text[self.start : self.end]


class Document:
    def __init__(self, extent: Extent, tree: Tree) -> None:
        self.extent = extent
        self.source = extent.source
        self.root = tree.root
        self.repeats = tree.repeats
        self.templated = False
        self.branches: Branches | None = None  # set if the text had to be masked
        self.alternatives: dict[int, list[Node]] = {}  # by mapping offset: entries that branches choose between

    @cached_property
    def text(self) -> str:
        return self.extent.text

    def holds(self, node: Node) -> bool:
        return node.source is self.source and self.extent.start <= node.start <= self.extent.end

    @cached_property
    def helm_source(self) -> str:
        """The template that `helm template` rendered this document from."""
        header = self.source.text[self.extent.start : self.root.start]
        found = re.search(r"(?m)^# Source: (\S+)", header)
        return found[1] if found else ""

    @cached_property
    def outline(self) -> Outline:
        return Outline(self.root, self.alternatives)


def holds_oversized_document(data: bytes) -> bool:
    """Tells before decoding, which can take four times the memory. UTF-16 is left for `read` to refuse."""
    start = 0
    while len(data) - start > MAX_DOCUMENT_SIZE and b"\0" not in data[:4]:
        if (start := data.rfind(b"\n---", start + 1, start + MAX_DOCUMENT_SIZE + 4)) < 0:
            return True
    return False


def split(source: Source) -> Iterator[Extent]:
    text = source.text
    separator = re.compile(_JSON_SEPARATOR) if text.startswith("{") else _SEPARATOR
    start = 0
    for found in separator.finditer(text):
        yield Extent(source, start, found.end())
        start = found.end()
    yield Extent(source, start, len(text))


def split_block(string: Node) -> list[Extent]:
    """The documents in a `|` string. They are read where they stand, so positions hold in the outer file."""
    source, start = string.source, string.source.line_span(string.start)[1]
    first = re.compile(r"\n( +)(?!\{[{%])\S").search(source.text, start, string.end)
    if not first or source.text[string.start] != "|":
        return []
    separators = re.compile(rf"\n{first[1]}---[ \t]*(?=[\r\n#]|$)").finditer(source.text, start, string.end)
    bounds = pairwise([(start, start), *(found.span() for found in separators), (string.end, string.end)])
    return [Extent(source, before[1], after[0], embedded=True) for before, after in bounds]


def read(extent: Extent, dialect: Dialect = KUBECTL, left_out: Sequence[Branch] = ()) -> Document:
    """Read a document, or a template without some of its branches. Raises BadYaml, OpaqueTemplate or Unreadable."""
    if extent.end - extent.start > MAX_DOCUMENT_SIZE:
        raise Unreadable(TOO_LARGE)
    text = extent.text
    if ("{{" in text or "{%" in text) and re.search(_TEMPLATE_LINE, text):  # even if it happens to parse as it is
        with suppress(BadYaml, OpaqueTemplate):
            return _read_template(extent, dialect, BadYaml("", -1), left_out)
    try:
        document = Document(extent, parse(extent.source, extent.start, text, dialect))
    except BadYaml as error:
        return _read_template(extent, dialect, error, left_out)
    if PLACEHOLDER.search(text):
        document.templated = mark_placeholders(document.root)
    if "#@ " in text:  # ytt keeps its template in comments
        document.templated = True
        mark_partial(document.root)
    return document


def _read_template(extent: Extent, dialect: Dialect, plain_error: BadYaml, left_out: Sequence[Branch]) -> Document:
    source, text = extent.source, extent.text
    errors = []
    if PLACEHOLDER.search(text) and "control character" not in plain_error.problem:
        helpers = mask(text, extent.start, []).branches.definitions if "define" in text or "{%" in text else []
        dropped = [*left_out, *(one for one in helpers if source.text.find("apiVersion", one.start, one.end) < 0)]
        for _ in range(_MOST_DROPPED_BRANCHES):
            masked = mask(text, extent.start, dropped)
            try:
                return _template_document(extent, parse(source, extent.start, masked.text, dialect), masked)
            except BadYaml as error:
                errors.append(error)
            # Branches that are never rendered together need not fit together, so go on without this one.
            branch = masked.branches.at(errors[-1].offset)
            if branch.end - branch.start > len(text) / 2:
                break
            dropped.append(branch)
    if "*/" in text and re.search(r"\*/ ?-?\}\}", text) and "/*" not in text:
        raise OpaqueTemplate("a template with a `---` inside a comment")
    # If masking changed nothing about the error, the template is not its cause.
    if not errors or (errors[0].offset == plain_error.offset and not _near_template(extent, plain_error.offset)):
        raise plain_error
    line = source.position(errors[0].offset)[0]
    raise OpaqueTemplate(f"a template that is not YAML until it is rendered (line {line}: {errors[0].problem})")


def _near_template(extent: Extent, offset: int) -> bool:
    start, end = extent.source.line_span(offset)
    line = extent.source.text[start:end]
    return extent.source.path.endswith(TEMPLATE_SUFFIXES) or "{{" in line or "{%" in line


def _template_document(extent: Extent, tree: Tree, masked: Masked) -> Document:
    document = Document(extent, tree)
    document.templated = True
    document.branches = branches = masked.branches
    repeats: list[Repeat] = []
    for repeat in tree.repeats:
        name = repeat.lost.name
        if PLACEHOLDER.search(name):
            continue
        if branches.at(repeat.lost.key_start) is branches.at((repeat.merge or repeat.winner).key_start):
            repeats.append(repeat)
        else:
            document.alternatives.setdefault(repeat.mapping.start, []).extend([repeat.lost, repeat.winner])
            forget(repeat.mapping, name)
    document.repeats = repeats
    for node in [tree.root, *(entry for entries in document.alternatives.values() for entry in entries)]:
        mark_placeholders(node, node.name in ("command", "args"))
        mark_branches(node, branches)
        if node is not tree.root:
            mark_partial(node)
    mark_holes(tree.root, masked.holes)
    for entries in document.alternatives.values():
        entries[:] = [entry for entry in entries if entry and not PLACEHOLDER.search(entry.text)]
    return document
