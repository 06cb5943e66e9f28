"""Finds the objects in a document, inside wrappers too, and tells the kind of each. Nothing is checked yet."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

from jobs_lint.kinds.other import OtherObject
from jobs_lint.kinds.records import ContentKind, Held
from jobs_lint.kinds.registry import Registry
from jobs_lint.kinds.unserved import Unserved, meant_kind
from jobs_lint.kubernetes.objects import group_of
from jobs_lint.schemas.shapes import Shape
from jobs_lint.syntax.nodes import Node, written
from jobs_lint.syntax.scalars import KUBECTL, Dialect
from jobs_lint.targets import Targets
from jobs_lint.views.base import GroupKind, Origin, Resource


class Candidate(NamedTuple):
    """An object as it is written, and how to read it."""

    identity: GroupKind
    kind: str  # as reports call it
    node: Node
    targets: Targets
    view: Callable[[Origin], Resource]
    schema: Shape | None = None
    inner: "tuple[Candidate, ...]" = ()


class Recognised(NamedTuple):
    candidates: list[Candidate]
    strings: list[Node]  # strings in wrappers, which may hold further documents


def recognise(root: Node, registry: Registry, targets: Targets) -> Recognised:
    search = _Search(registry, targets)
    nodes = [item for item in root if "apiVersion" in item.fields] if root.items else [root]  # a JSON array
    return Recognised([candidate for node in nodes for candidate in search.objects(node)], search.strings)


def dialect_of(root: Node, registry: Registry) -> Dialect:
    """How the program that consumes a document reads YAML."""
    if "apiVersion" in root.fields:
        return KUBECTL
    return next((kind.dialect for kind in registry.content_kinds if kind.locate(root) is root), KUBECTL)


class _Search:
    def __init__(self, registry: Registry, targets: Targets) -> None:
        self.registry, self.targets = registry, targets
        self.strings: list[Node] = []

    def objects(self, node: Node) -> Iterator[Candidate]:
        if "apiVersion" not in node.fields and not ("kind" in node.fields and "spec" in node.fields):
            yield from self._by_content(node)
        elif node["kind"].text.endswith("List") and node["items"]:
            for item in node["items"]:
                yield from self.objects(item)
        else:
            yield self._kubernetes(node)

    def _by_content(self, root: Node) -> Iterator[Candidate]:
        for kind in self.registry.content_kinds:
            if node := kind.locate(root):
                yield self._content(node, kind)
                return

    def _content(self, node: Node, kind: ContentKind) -> Candidate:
        targets = kind.settle_targets(node, self.targets) if kind.settle_targets else self.targets
        return Candidate(kind.identity, kind.name, node, targets, kind.view, kind.schema and kind.schema(targets))

    def _kubernetes(self, node: Node) -> Candidate:
        name, api_version = node["kind"].text, node["apiVersion"]
        record = self.registry.record_of(node)
        if record and (version := record.version_of(node, self.targets)) and record.accepts(node):
            schema = version.schema and version.schema(self.targets)
            inner = tuple(candidate for held in record.holds(node) for candidate in self._held(held))
            return Candidate(record.identity, record.label, node, self.targets, version.view, schema, inner)
        identity = GroupKind(group_of(api_version.text), name)
        if (meant := meant_kind(node, self.registry)) and (name != meant.name or meant.accepts(node)):
            return Candidate(identity, name or meant.label, node, self.targets, partial(Unserved, meant=meant))
        return Candidate(identity, name, node, self.targets, OtherObject)

    def _held(self, held: Held) -> Iterator[Candidate]:
        if held.kind and held.node.fields:
            yield self._content(held.node, held.kind)
        elif written(held.node).string:
            self.strings.append(written(held.node))
        else:
            yield from self.objects(held.node)
