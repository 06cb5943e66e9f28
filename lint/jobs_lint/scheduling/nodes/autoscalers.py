"""What a snapshot shows of nodes that come and go."""

from collections.abc import Sequence

from jobs_lint.kubernetes.machines import Machine, Taint

_PASSING_PREFIXES = (
    "node.kubernetes.io/",
    "node.cloudprovider.kubernetes.io/",
    "karpenter.sh/disrupt",
    "karpenter.sh/unregistered",
    "startup-taint.cluster-autoscaler.kubernetes.io/",
    "status-taint.cluster-autoscaler.kubernetes.io/",
    "ignore-taint.cluster-autoscaler.kubernetes.io/",
    "ToBeDeletedByClusterAutoscaler",
)
# The starts of a label's `key=value`, where nodes are made to measure for each pod.
_MADE_TO_MEASURE = (
    "karpenter.sh/",
    "eks.amazonaws.com/compute-type=fargate",
    "cloud.google.com/gke-nodepool=nap-",  # node auto-provisioning, and Autopilot
)
_AUTOSCALER_KEYS = ("cluster-autoscaler", "ClusterAutoscaler")


def is_passing(taint: Taint) -> bool:
    """It marks a node that is starting, cordoned or unready, and is taken to come back."""
    return taint.key.startswith(_PASSING_PREFIXES) or taint.key.endswith("/agent-not-ready")


def may_have_unseen_nodes(machines: Sequence[Machine]) -> bool:
    """Under cluster-autoscaler any pool may grow, and one at zero is invisible, until the pools are declared."""
    labels = {f"{key}={value}" for machine in machines for key, value in machine.labels.items()}
    if any(label.startswith(_MADE_TO_MEASURE) for label in labels):
        return True
    if any(machine.pool_size is not None for machine in machines):
        return False
    keys = {
        key
        for machine in machines
        for key in (*machine.labels, *machine.annotation_keys, *(taint.key for taint in machine.taints))
    }
    return any(word in key for key in keys for word in _AUTOSCALER_KEYS)
