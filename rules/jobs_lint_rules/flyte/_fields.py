"""The fields that Flyte reads from a pytorch task."""

from jobs_lint.kinds.flyte import field
from jobs_lint.rule import Node

# For each taskTypeVersion.
CUSTOM_FIELDS = {
    0: ("workers", "elasticConfig"),
    1: ("workerReplicas", "masterReplicas", "runPolicy", "elasticConfig"),
}
ELASTIC_FIELDS = ("rdzvBackend", "minReplicas", "maxReplicas", "nprocPerNode", "maxRestarts")
RUN_POLICY_FIELDS = ("cleanPodPolicy", "ttlSecondsAfterFinished", "activeDeadlineSeconds", "backoffLimit")


def unread_entries(node: Node, names: tuple[str, ...]) -> list[Node]:
    """The entries that are none of these fields, in either spelling."""
    read = [field(node, name) for name in names]
    return [entry for entry in node.entries if entry and entry not in read]


def settings_of(replica: Node) -> Node:
    return replica if replica["common"].absent else replica["common"]
