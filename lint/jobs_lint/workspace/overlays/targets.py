"""Which objects a patch is for."""

import re
from fnmatch import fnmatchcase
from typing import NamedTuple

from jobs_lint.kubernetes.objects import group_of
from jobs_lint.syntax.nodes import Node

_PLAIN_WORD = r"[\w.-]+"
_SIMPLE_PATTERN = r"[\w.*|-]+"
_EQUALITY = r"\s*([\w./-]+)==?([\w.-]*)\s*"


class Target(NamedTuple):
    """Each field is a pattern, and an empty one matches anything."""

    group: str = ""
    kind: str = ""
    name: str = ""
    labels: str = ""
    annotations: str = ""

    @classmethod
    def from_selector(cls, node: Node) -> "Target":
        return cls(*(node[field].text for field in ("group", "kind", "name", "labelSelector", "annotationSelector")))

    @classmethod
    def from_object(cls, node: Node) -> "Target":
        """A merge patch with no target names its object."""
        return cls(group_of(node["apiVersion"].text), node["kind"].text, node.get("metadata", "name").text)

    @property
    def plain_name(self) -> str:
        """Empty where the name is a pattern."""
        return self.name if re.fullmatch(_PLAIN_WORD, self.name) else ""

    def may_have_kind_of(self, root: Node) -> bool:
        group = group_of(root["apiVersion"].text) if root["apiVersion"] else None
        return may_match(self.group, group) and may_match(self.kind, root["kind"].string)


def may_match(pattern: str, text: str | None) -> bool:
    """Patterns are regular expressions from the tree, so none is run. Any but the simplest may match."""
    pattern = pattern.removeprefix("^").removesuffix("$")
    pattern = pattern[1:-1] if pattern.startswith("(") and pattern.endswith(")") else pattern
    if text is None or not re.fullmatch(_SIMPLE_PATTERN, pattern) or "*" in pattern.replace(".*", ""):
        return True
    return any(fnmatchcase(text, choice.replace(".*", "*").replace(".", "?")) for choice in pattern.split("|"))


def may_select(selector: str, labels: Node) -> bool:
    """Only a test for equality can rule an object out."""
    if "(" in selector:
        return True
    tests = filter(None, (re.fullmatch(_EQUALITY, test) for test in selector.split(",")))
    return all(labels[test[1]].unknown or (labels[test[1]] and labels[test[1]].text == test[2]) for test in tests)
