"""The defined name that a reference is a slip for."""

from jobs_lint.kinds.trainer.runtimes import DEFAULT_RUNTIME_KIND, TRAINER_GROUP, Runtime
from jobs_lint.kinds.trainer.stock import STOCK_NAMES, stock_names
from jobs_lint.kubernetes.objects import NAMESPACE, PRIORITY_CLASS, VOLCANO_QUEUE, KubernetesObject
from jobs_lint.kubernetes.references import Reference
from jobs_lint.rule import PLACEHOLDER, Cause, written
from jobs_lint.slips import is_slip
from jobs_lint.views.base import GroupKind

CLUSTER_RUNTIME = GroupKind(TRAINER_GROUP, DEFAULT_RUNTIME_KIND)
BUILT_IN = {
    PRIORITY_CLASS: ("system-cluster-critical", "system-node-critical"),
    NAMESPACE: ("default", "kube-system", "kube-public", "kube-node-lease"),
    VOLCANO_QUEUE: ("default", "root"),
    CLUSTER_RUNTIME: STOCK_NAMES,
}


def meant_name(reference: Reference) -> str | None:
    """None unless exactly one name is a slip away, and no object has the name itself."""
    kind, name, neighbours = reference.kind, reference.name.text, reference.user.neighbours
    if name in BUILT_IN.get(kind, ()) or reference.namesakes.may_exist:
        return None
    near = neighbours.names_near(kind, name, reference.namespace)
    if not reference.lookup.is_absent:
        built_in = stock_names(reference.user.targets.trainer) if kind == CLUSTER_RUNTIME else BUILT_IN.get(kind, ())
        near |= {one for one in built_in if is_slip(name, one)}
    if len(near) != 1 or _may_be_defined(reference):
        return None
    meant = near.pop()
    return None if _is_used_beside(meant, reference) else meant


def may_be_unnamed(reference: Reference) -> bool:
    """Whether it may mean an object whose name a template or a kustomization decides."""
    unnamed = reference.user.neighbours.unnamed(reference.kind)
    return unnamed.where(lambda item: _may_be_called(item, reference.name.text)).may_exist


def _may_be_defined(reference: Reference) -> bool:
    name, neighbours = reference.name.text, reference.user.neighbours
    is_of_other_kind = reference.kind.group == TRAINER_GROUP and neighbours.named(Runtime, name).may_exist
    return is_of_other_kind or may_be_unnamed(reference)


def _may_be_called(item: KubernetesObject, name: str) -> bool:
    text = written(item.name).text
    if item.name.cause is Cause.PATCH:  # a kustomization may add a prefix or a suffix
        return text in name
    placeholder = PLACEHOLDER.search(text)
    start = text[: placeholder.start()] if placeholder else ""
    end = text.rpartition("}")[2] if "}" in text else ""
    return not item.name.absent and name.startswith(start) and (bool(PLACEHOLDER.search(end)) or name.endswith(end))


def _is_used_beside(name: str, reference: Reference) -> bool:
    """A pod that mounts both `model` and `models` means both."""
    others = reference.user.references if reference.holder else ()
    return any(one.holder is reference.holder and (one.kind, one.name.text) == (reference.kind, name) for one in others)
