"""The YAML inside a RayJob's `runtimeEnvYAML`."""

import re

from jobs_lint.errors import Unreadable
from jobs_lint.syntax.causes import cause_of
from jobs_lint.syntax.nodes import Node
from jobs_lint.syntax.offsets import span_in
from jobs_lint.syntax.parser import BadYaml, parse
from jobs_lint.syntax.scalars import KUBECTL
from jobs_lint.syntax.source import Source

_SEPARATOR = r"(?m)^(?:---|\.\.\.)(?!\S)"


class RuntimeEnv:
    def __init__(self, string: Node) -> None:
        self.string = string
        self.root: Node | None = None  # None if it is empty, unknown or broken
        self.fault: tuple[Node, str, str] | None = None  # where it is no YAML, why, and advice
        if string.text.strip():
            self._read(_first_document(string.text))

    def place_of(self, inner: Node) -> Node:
        """Where a node of the inner document stands in the manifest."""
        return span_in(self.string, *inner.span)

    def _read(self, text: str) -> None:
        source = Source("", text)
        try:
            root = parse(source, 0, text, KUBECTL).root
        except BadYaml as error:
            offset = min(error.offset, len(text.rstrip()) - 1)
            place = span_in(self.string, offset, source.line_span(offset)[1])
            self.fault = (place, *cause_of(error.problem, source, offset))
        except Unreadable:
            return
        else:
            self.root = root or None


def _first_document(text: str) -> str:
    """The controller reads no further."""
    for separator in re.finditer(_SEPARATOR, text):
        if re.search(r"(?m)^ *[^\s#]", text[: separator.start()]):
            return text[: separator.start()]
    return text
