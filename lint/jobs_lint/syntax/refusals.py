"""The parser takes whatever kubectl or PyYAML takes. This finds what a document's own reader refuses."""

import re

from jobs_lint.syntax.documents import Document
from jobs_lint.syntax.extents import BAD_SEPARATOR, Extent
from jobs_lint.syntax.nodes import Node, Scalar
from jobs_lint.syntax.parser import BadYaml
from jobs_lint.syntax.scalars import KUBECTL, Dialect

_JSON_ESCAPE = r"/|u[dD][89a-fA-F]"
_TEXT_AFTER_SEPARATOR = re.compile(r"---[ \t]+(?!\{[{%#])[^\s#]")


def raise_if_refused(document: Document, dialect: Dialect) -> None:
    if dialect is not KUBECTL:
        _refuse_escape(document, "'", "found unknown escape character")
    elif "apiVersion" in document.root.fields:
        _refuse_as_kubectl(document)
    elif document.root.absent:
        _refuse_directive(document.extent)


def _refuse_as_kubectl(document: Document) -> None:
    extent = document.extent
    if _TEXT_AFTER_SEPARATOR.match(document.text):
        raise BadYaml(BAD_SEPARATOR, extent.start)
    if not extent.is_json:
        _refuse_escape(document, _JSON_ESCAPE, "found an escape of JSON's")


def _refuse_directive(extent: Extent) -> None:
    """kubectl cuts at the `---` first, and is then left with a directive that has no document."""
    text = extent.source.with_line_feeds
    directive = re.search(r"(?m)^%(?:YAML|TAG) ", extent.text)
    if directive and "\napiVersion:" in text:
        raise BadYaml("found a directive", extent.start + directive.start())


def _refuse_escape(document: Document, escape: str, problem: str) -> None:
    if "\\" not in document.text or not re.search(rf"\\(?:{escape})", document.text):
        return
    escapes = re.compile(rf"\\(?:({escape})|.)|\{{\{{.{{0,200}}?\}}\}}")  # a template's tag has escapes of its own
    for node in document.root.walk():
        for quoted in filter(_is_double_quoted, (node.key, node)):
            for found in escapes.finditer(node.source.text, quoted.start, quoted.end):
                if found[1]:
                    raise BadYaml(problem, found.start())


def _is_double_quoted(node: Node) -> bool:
    is_text = type(node) is Scalar or node.owner is not node
    return is_text and not node.unknown and node.source.text.startswith('"', node.start)
