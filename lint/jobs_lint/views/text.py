"""Views of a file's text rather than of an object in it."""

from jobs_lint.syntax.causes import cause_of
from jobs_lint.syntax.documents import Document
from jobs_lint.syntax.nodes import Node
from jobs_lint.views.base import View


class BrokenYaml(View):
    def __init__(self, node: Node, complaint: str) -> None:
        self.node = node
        self.cause, self.advice = cause_of(complaint, node.source, node.start)


class YamlDocument(View):
    """A document that holds something of ours."""

    def __init__(self, document: Document) -> None:
        self.node, self.repeats = document.root, document.repeats


class IdleSuppression(View):
    """A name in a `jobs-lint: ignore[...]` comment that silenced nothing."""

    def __init__(self, node: Node, name: str, known_names: list[str]) -> None:
        self.node, self.name, self.known_names = node, name, known_names
