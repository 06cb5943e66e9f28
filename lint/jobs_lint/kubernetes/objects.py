"""The view of any Kubernetes object."""

from collections.abc import Iterator

from jobs_lint.kubernetes.selectors import Site
from jobs_lint.syntax.nodes import Node
from jobs_lint.views.base import GroupKind, Origin, Resource

SERVICE, NAMESPACE = GroupKind("", "Service"), GroupKind("", "Namespace")
CONFIG_MAP, SECRET = GroupKind("", "ConfigMap"), GroupKind("", "Secret")
CLAIM, PERSISTENT_VOLUME = GroupKind("", "PersistentVolumeClaim"), GroupKind("", "PersistentVolume")
PRIORITY_CLASS = GroupKind("scheduling.k8s.io", "PriorityClass")
RUNTIME_CLASS = GroupKind("node.k8s.io", "RuntimeClass")
KUEUE_GROUP = "kueue.x-k8s.io"
LOCAL_QUEUE = GroupKind(KUEUE_GROUP, "LocalQueue")
WORKLOAD_PRIORITY_CLASS = GroupKind(KUEUE_GROUP, "WorkloadPriorityClass")
VOLCANO_QUEUE = GroupKind("scheduling.volcano.sh", "Queue")


def group_of(api_version: str) -> str:
    return api_version.rpartition("/")[0]


class KubernetesObject(Resource):
    longest_name = 253

    def __init__(self, origin: Origin) -> None:
        super().__init__(origin)
        self.api_version = self.node["apiVersion"].text
        self.metadata, self.spec = self.node["metadata"], self.node["spec"]
        self.namespace = self.metadata["namespace"]

    @property
    def name(self) -> Node:
        return self.metadata["name"]

    @property
    def display_name(self) -> str:
        return self.name.text or self.metadata["generateName"].text

    def may_share_namespace(self, other: "KubernetesObject") -> bool:
        """An object with no namespace goes wherever it is applied."""
        return not (self.namespace and other.namespace) or self.namespace.text == other.namespace.text

    def pod_labels(self) -> Iterator[Node]:
        """The labels in each pod template that it has, or its own if it is a Pod."""
        return iter(())

    def selected_labels(self, other: "KubernetesObject") -> Iterator[Node]:
        """The labels in another object that this one's selectors are matched against."""
        return other.pod_labels()

    def selectors(self) -> Iterator[Site]:
        """The places where it picks other objects, or reads its own pods, by their labels."""
        return iter(())
