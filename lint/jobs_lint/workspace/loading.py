"""From a stretch of text to a document and the objects in it."""

from functools import cached_property

from jobs_lint.kinds.building import build
from jobs_lint.kinds.recognise import dialect_of, recognise
from jobs_lint.kinds.registry import Registry
from jobs_lint.kinds.training_operator.jobs import TrainingJob
from jobs_lint.syntax.amendments import Amendments
from jobs_lint.syntax.documents import Document, read
from jobs_lint.syntax.extents import Extent
from jobs_lint.syntax.nodes import Cause, Node
from jobs_lint.syntax.refusals import raise_if_refused
from jobs_lint.syntax.scalars import KUBECTL
from jobs_lint.targets import BACKEND, COMPONENTS, Targets
from jobs_lint.views.base import Context, Neighbours, Resource
from jobs_lint.workspace.overlays.graph import Adjustment

# Unlike kubectl, kustomize lets a written key win over a `<<` below it.
_KUSTOMIZE = KUBECTL._replace(merge_overrides=False)


class Loaded:
    def __init__(self, document: Document, resources: list[Resource], strings: list[Node], *, is_amended: bool) -> None:
        self.document, self.resources, self._is_amended = document, resources, is_amended
        self.strings = strings  # strings in wrappers, which may hold more documents

    @cached_property
    def ours(self) -> list[Resource]:
        """Without the objects that are only context."""
        return [resource for resource in self.resources if resource.concerns_us]

    def is_patched(self, resource: Resource) -> bool:
        """Whether it is a patch, or one has made a part of it unknown."""
        return self._is_amended and any(node.cause is Cause.PATCH for node in resource.node.walk())


def read_in_its_dialect(extent: Extent, registry: Registry) -> Document:
    document = read(extent)
    dialect = dialect_of(document.root, registry)
    raise_if_refused(document, dialect)
    if dialect is not KUBECTL:
        return read(extent, dialect)
    if document.branches and document.root["kind"].unknown:
        # A template chooses between kinds. Any other branch may be meant for the other kind alone.
        ours = [identity.kind for identity in registry.kinds_of(TrainingJob)]
        choices = document.alternatives.get(document.root.start, ())
        if kind := next((one for one in choices if one.name == "kind" and one.text in ours), None):
            return read(extent, left_out=document.branches.not_implied_by(kind.start))
    return document


def load(
    extent: Extent, registry: Registry, targets: Targets, neighbours: Neighbours, adjust: Adjustment | None = None
) -> Loaded:
    document = read_in_its_dialect(extent, registry)
    if adjust and any(repeat.merge for repeat in document.repeats):
        document = read(extent, _KUSTOMIZE)
    root = _left_open(document.root) if document.is_patch else document.root
    root = adjust(root) if adjust else root
    candidates, strings = recognise(root, registry, targets)
    is_fragment = bool(document.branches and document.branches.definitions)
    resources = build(candidates, Context(document, targets, neighbours, wrapped=extent.embedded or is_fragment))
    if document.templated and any(resource.target in (BACKEND, COMPONENTS) for resource in resources):
        # Braces and dollars in a pipeline are its own, unless they kept it from parsing.
        document.templated = document.branches is not None
    return Loaded(document, resources, strings, is_amended=root is not document.root)


def _left_open(patch: Node) -> Node:
    amendments = Amendments(Cause.PATCH)
    amendments.leave_all_open(patch)
    return amendments.applied_to(patch)
