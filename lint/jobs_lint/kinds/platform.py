"""The kinds that make up a cluster. They are not checked themselves, but decide whether a job can start."""

from jobs_lint.kinds.trainer.runtimes import TRAINER_GROUP
from jobs_lint.kubernetes.objects import CLAIM, NAMESPACE, PERSISTENT_VOLUME
from jobs_lint.views.base import GroupKind

KUEUE_GROUP = "kueue.x-k8s.io"

NODE = GroupKind("", "Node")
RESOURCE_QUOTA = GroupKind("", "ResourceQuota")
LIMIT_RANGE = GroupKind("", "LimitRange")
PRIORITY_CLASS = GroupKind("scheduling.k8s.io", "PriorityClass")
RUNTIME_CLASS = GroupKind("node.k8s.io", "RuntimeClass")
LOCAL_QUEUE = GroupKind(KUEUE_GROUP, "LocalQueue")
CLUSTER_QUEUE = GroupKind(KUEUE_GROUP, "ClusterQueue")
COHORT = GroupKind(KUEUE_GROUP, "Cohort")
RESOURCE_FLAVOR = GroupKind(KUEUE_GROUP, "ResourceFlavor")
ADMISSION_CHECK = GroupKind(KUEUE_GROUP, "AdmissionCheck")
WORKLOAD_PRIORITY_CLASS = GroupKind(KUEUE_GROUP, "WorkloadPriorityClass")
VOLCANO_QUEUE = GroupKind("scheduling.volcano.sh", "Queue")

# A cluster file must have one of these.
PLATFORM_KINDS = frozenset(
    (
        *(NODE, NAMESPACE, RESOURCE_QUOTA, LIMIT_RANGE, PRIORITY_CLASS, RUNTIME_CLASS, CLAIM, PERSISTENT_VOLUME),
        *(LOCAL_QUEUE, CLUSTER_QUEUE, COHORT, RESOURCE_FLAVOR, ADMISSION_CHECK, WORKLOAD_PRIORITY_CLASS, VOLCANO_QUEUE),
        *(GroupKind(TRAINER_GROUP, "ClusterTrainingRuntime"), GroupKind(TRAINER_GROUP, "TrainingRuntime")),
    )
)
