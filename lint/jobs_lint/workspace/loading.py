"""From a stretch of text to a document and the objects in it."""

from collections.abc import Callable
from typing import NamedTuple

from jobs_lint.kinds.recognise import is_python_yaml, recognise
from jobs_lint.kinds.registry import JOB_KINDS
from jobs_lint.syntax.amendments import Amendments
from jobs_lint.syntax.documents import Document, read
from jobs_lint.syntax.extents import Extent
from jobs_lint.syntax.nodes import Cause, Node
from jobs_lint.syntax.scalars import PYYAML
from jobs_lint.targets import BACKEND, COMPONENTS, Targets
from jobs_lint.views.base import Context, Neighbours, Resource

Adjustment = Callable[[Node], Node]


class Loaded(NamedTuple):
    document: Document
    resources: list[Resource]
    strings: list[Node]  # strings in wrappers, which may hold more documents


def read_in_its_dialect(extent: Extent) -> Document:
    document = read(extent)
    if is_python_yaml(document.root):
        document = read(extent, PYYAML)
    elif document.branches and document.root["kind"].unknown:
        # A template chooses between kinds. Any other branch may be meant for the other kind alone.
        choices = document.alternatives.get(document.root.start, ())
        if kind := next((one for one in choices if one.name == "kind" and one.text in JOB_KINDS), None):
            document = read(extent, left_out=document.branches.not_implied_by(kind.start))
    return document


def load(extent: Extent, targets: Targets, neighbours: Neighbours, adjust: Adjustment | None = None) -> Loaded:
    document = read_in_its_dialect(extent)
    root = _left_open(document.root) if "$patch:" in document.text else document.root
    if adjust:
        root = adjust(root)
    strings: list[Node] = []
    is_fragment = bool(document.branches and document.branches.definitions)
    context = Context(document, targets, neighbours, wrapped=extent.embedded or is_fragment)
    resources = list(recognise(root, context, strings))
    if document.templated and any(resource.target in (BACKEND, COMPONENTS) for resource in resources):
        # Braces and dollars in a pipeline are its own, unless they kept it from parsing.
        document.templated = document.branches is not None
    return Loaded(document, resources, strings)


def _left_open(patch: Node) -> Node:
    amendments = Amendments(Cause.PATCH)
    amendments.leave_all_open(patch)
    return amendments.applied_to(patch)
