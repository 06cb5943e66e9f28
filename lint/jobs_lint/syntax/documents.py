"""Reads one document, as a template if need be."""

import re
from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property

from jobs_lint.errors import Unreadable
from jobs_lint.syntax.extents import MAX_DOCUMENT_SIZE, TOO_LARGE, Extent
from jobs_lint.syntax.masking import Branch, Branches, Masked, mask
from jobs_lint.syntax.nodes import Node
from jobs_lint.syntax.outline import Outline
from jobs_lint.syntax.parser import BadYaml, Repeat, Tree, parse
from jobs_lint.syntax.scalars import KUBECTL, Dialect
from jobs_lint.syntax.unknowns import (
    PLACEHOLDER,
    mark_branches,
    mark_holes,
    mark_partial,
    mark_placeholders,
    mark_unknown,
)

TEMPLATE_SUFFIXES = (
    ".yaml-template",
    ".yml-template",
    ".template",
    ".tpl",
    ".tftpl",
    ".tmpl",
    ".gotmpl",
    ".j2",
    ".jinja",
    ".jinja2",
)

_MOST_DROPPED_BRANCHES = 12
_TEMPLATE_LINE = r"(?m)^[ #]{0,200}(?:\{\{-? ?(?:if|range|with|include|toYaml|template|tpl)\b|\{%-? ?[a-z])"


class OpaqueTemplate(Exception):
    """A template whose shape cannot be told without rendering it."""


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
            mark_unknown(repeat.mapping, name)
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
