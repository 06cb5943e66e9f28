"""Reads one document, as a template if need be."""

import re
from bisect import bisect_right
from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property

from jobs_lint.errors import Unreadable
from jobs_lint.syntax.blanks import mark_blanks
from jobs_lint.syntax.excuses import is_excused
from jobs_lint.syntax.extents import BAD_SEPARATOR, MAX_DOCUMENT_SIZE, TOO_LARGE, Extent
from jobs_lint.syntax.masking import Branch, Branches, Masked, definitions_in, mask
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
from jobs_lint.syntax.ytt import ytt_marks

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
# A separator's line, and the byte order mark that a file brings along when several are joined.
_OPENING = re.compile(r"(?:---[^\S\n]*(?:#.*)?\n)?(?:\ufeff(?:---(?=\s))?)?")
_NO_SEPARATOR = re.compile(r"---(?!\{[{%#])\S")
_CLOSING_DIRECTIVES = re.compile(r"(?m)^%YAML [\d.]+(?=(?:\s|#.*$)*\Z)")


class OpaqueTemplate(Exception):
    """A template whose shape cannot be told without rendering it."""


class Document:
    def __init__(self, extent: Extent, tree: Tree) -> None:
        self.extent = extent
        self.source = extent.source
        self.root = tree.root
        self.repeats = tree.repeats
        self.templated = False
        # It has a strategic merge patch's directive. This is asked before such keys are taken out.
        self.is_patch = "$patch" in self.text and any("$patch" in node.fields for node in self.root.walk())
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
    text = _without_framing(extent)
    document = _read_text(extent, text, dialect, left_out)
    if not document.root["apiVersion"].absent:
        document.templated |= mark_blanks(document.root, text)
    return document


def _without_framing(extent: Extent) -> str:
    """The text, with line feeds in place of what only marks the document off from its neighbours."""
    text = extent.text
    # kubectl takes `---#` between documents, but hands a file's first line to the parser.
    if _NO_SEPARATOR.match(text) and not (extent.start and text[3] == "#"):
        raise BadYaml(BAD_SEPARATOR, extent.start)
    if "%YAML" in text:
        text = _CLOSING_DIRECTIVES.sub(lambda directive: "\n" * len(directive[0]), text)
    opening = _OPENING.match(text)
    return "\n" * opening.end() + text[opening.end() :] if opening else text


def _read_text(extent: Extent, text: str, dialect: Dialect, left_out: Sequence[Branch]) -> Document:
    if ("{{" in text or "{%" in text) and re.search(_TEMPLATE_LINE, text):  # even if it happens to parse as it is
        with suppress(BadYaml, OpaqueTemplate):
            return _read_template(extent, text, dialect, left_out)
    try:
        document = Document(extent, parse(extent.source, extent.start, text, dialect))
    except BadYaml as error:
        if "control character" in error.problem or not PLACEHOLDER.search(text):
            _raise_if_in_a_comment(text)
            raise
        return _read_template(extent, text, dialect, left_out)
    marks = ytt_marks(document.root, text, extent.start) if "#@" in text else []
    if PLACEHOLDER.search(text):
        document.templated = mark_placeholders(document.root)
    if marks:
        _leave_to_ytt(document, marks)
    return document


def _leave_to_ytt(document: Document, marks: list[int]) -> None:
    document.templated = True
    mark_partial(document.root)
    repeats = []
    for repeat in document.repeats:
        if bisect_right(marks, repeat.lost.key_start) == bisect_right(marks, repeat.winner.key_start):
            repeats.append(repeat)
        else:  # the mark between them may be an `else`
            mark_unknown(repeat.mapping, repeat.lost.name)
    document.repeats = repeats


def _read_template(extent: Extent, text: str, dialect: Dialect, left_out: Sequence[Branch]) -> Document:
    source, errors = extent.source, []
    helpers = [one for one in definitions_in(text, extent.start) if "kind:" not in source.text[one.start : one.end]]
    dropped = [*left_out, *helpers]
    for _ in range(_MOST_DROPPED_BRANCHES):
        masked = mask(text, extent.start, dropped)
        try:
            return _template_document(extent, parse(source, extent.start, masked.text, dialect), masked)
        except BadYaml as error:
            _raise_if_in_a_comment(text)
            if not (_may_be_any_text(source.path) or is_excused(error, masked, extent)):
                raise error from None
            errors.append(error)
        # Branches that are never rendered together need not fit together, so go on without this one.
        branch = masked.branches.at(errors[-1].offset)
        if branch.end - branch.start > len(text) / 2:
            break
        dropped.append(branch)
    line = source.position(errors[0].offset)[0]
    raise OpaqueTemplate(f"a template that is not YAML until it is rendered (line {line}: {errors[0].problem})")


def _raise_if_in_a_comment(text: str) -> None:
    if re.search(r"\*/ ?-?\}\}", text) and "/*" not in text:
        raise OpaqueTemplate("a template with a `---` inside a comment")


def _may_be_any_text(path: str) -> bool:
    """A template that is not named as YAML may print a script or a page, with a job somewhere in it."""
    return path.endswith(TEMPLATE_SUFFIXES) and not re.search(r"(?i)\.ya?ml[.-]\w+$", path)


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
