"""Objects that are meant to be ours, but whose apiVersion and kind no target serves."""

from jobs_lint.kinds.registry import API_VERSIONS, JOB_KINDS, KUBEFLOW, Served, group_of
from jobs_lint.kubernetes.objects import KubernetesObject
from jobs_lint.syntax.nodes import Node
from jobs_lint.targets import Targets
from jobs_lint.views.base import Context
from jobs_lint.wording import closest

_BUILT_IN_GROUPS = ("", "apps", "batch", "extensions")
_OUR_GROUPS = {group_of(version) for versions in API_VERSIONS.values() for version in versions}


class Unserved(KubernetesObject):
    def __init__(self, node: Node, context: Context, meant: str) -> None:
        super().__init__(node, context, node["kind"].text or meant)
        self.meant = meant

    @property
    def served_versions(self) -> list[str]:
        return [version for version, served in API_VERSIONS[self.meant].items() if _serves(served, self.targets)]


def is_served(kind: str, version: Node, targets: Targets) -> bool:
    served = API_VERSIONS[kind].get(version.text)
    if version.unknown:
        # A template picks the version. These kinds have one shape in every version and every release.
        return kind in ("CronJob", "PyTorchJob", "TFJob", "XGBoostJob", "JobSet", "TrainJob")
    return served is not None and _serves(served, targets)


def meant_kind(node: Node) -> str | None:
    """The kind of ours that an object is plainly meant to be."""
    kind, version, spec = node["kind"], node["apiVersion"], node["spec"]
    group = group_of(version.text)
    if kind.unknown or version.unknown:
        return None
    near_ours = group in _OUR_GROUPS or group.endswith(KUBEFLOW) or closest(group or version.text, _OUR_GROUPS, 0.8)
    if kind.text in API_VERSIONS:
        if kind.text in ("Job", "CronJob") and not (spec["template"] or spec["jobTemplate"]):
            return None
        return kind.text if near_ours or (group in _BUILT_IN_GROUPS and version.text != "v1alpha1") else None
    if group not in _OUR_GROUPS:
        return None
    if kind.absent:
        return next((name for name, facts in JOB_KINDS.items() if spec[facts.replica_map]), None)
    siblings = [name for name, versions in API_VERSIONS.items() if group in map(group_of, versions)]
    guess = closest(kind.text, siblings, cutoff=0.8)
    # ChainerJob, MXNetJob and the like are kinds of their own, and have their own replica maps.
    return None if guess in JOB_KINDS and not spec[JOB_KINDS[guess].replica_map] else guess


def _serves(served: Served, targets: Targets) -> bool:
    return not served.target or served.first <= getattr(targets, served.target.replace("-", "_")) <= served.last
