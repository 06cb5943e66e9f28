"""Objects that are meant to be ours, but whose apiVersion and kind no target serves."""

from unicodedata import normalize

from jobs_lint.kinds.records import KindRecord
from jobs_lint.kinds.registry import Registry
from jobs_lint.kubernetes.objects import KubernetesObject, group_of
from jobs_lint.syntax.nodes import Node
from jobs_lint.views.base import Origin
from jobs_lint.wording import closest

_BUILT_IN_GROUPS = ("", "apps", "batch", "extensions")


class Unserved(KubernetesObject):
    def __init__(self, origin: Origin, meant: KindRecord) -> None:
        super().__init__(origin)
        self.meant = meant

    @property
    def served_versions(self) -> list[str]:
        return [name for name, version in self.meant.api_versions.items() if version.served.by(self.targets)]

    @property
    def version_existed(self) -> bool:
        """Whether some release, if not the target, has the kind at this apiVersion."""
        return self.api_version in self.meant.api_versions or self.api_version.rpartition("/")[2] in self.meant.retired


def meant_kind(node: Node, registry: Registry) -> KindRecord | None:
    """The kind of ours that an object is plainly meant to be."""
    kind, version = node["kind"], node["apiVersion"]
    if kind.unknown or version.unknown:
        return None
    # A kind that is taken at any version is not checked itself, so a slip in its name is not ours to report.
    checked = [record for record in registry.kinds if record.api_versions]
    siblings = [record for record in checked if record.group == group_of(version.text)]
    if namesakes := [record for record in (*siblings, *checked) if record.name == kind.text]:
        our_groups = {one.group for one in checked}
        return next((one for one in namesakes if _is_slip_in_version(node, one, our_groups)), None)
    if kind.absent:
        return next((one for one in siblings if node["spec"][_own_field(one)]), None)
    return _misspelt(node, siblings)


def _own_field(record: KindRecord) -> str:
    """The field of `spec` that tells a kind from the others in its group. Empty if there is none."""
    return record.telling_field or next(iter(record.usual_fields), "")


def _is_slip_in_version(node: Node, record: KindRecord, our_groups: set[str]) -> bool:
    """False for another project's kind of the same name."""
    if not record.has_usual_fields(node):
        return False
    version = node["apiVersion"].text
    group = group_of(version)
    if group in our_groups or any("." in ours and group.endswith(ours) for ours in our_groups):
        return True
    if record.is_qualified and group.endswith(record.group.partition(".")[2]):  # another group of the same project
        return True
    return bool(closest(group or version, our_groups, 0.8)) or (group in _BUILT_IN_GROUPS and version != "v1alpha1")


def _misspelt(node: Node, siblings: list[KindRecord]) -> KindRecord | None:
    by_name = {record.name: record for record in siblings}
    name = normalize("NFKC", node["kind"].text)  # an East Asian keyboard may type full-width letters
    if not by_name or not (guess := name if name in by_name else closest(name, by_name, cutoff=0.8)):
        return None
    # ChainerJob, MXNetJob and the like are kinds of their own, and have their own replica maps.
    field = by_name[guess].telling_field
    return None if field and not node["spec"][field] else by_name[guess]
