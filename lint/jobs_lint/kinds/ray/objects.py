"""The objects that hold a Ray cluster."""

from collections.abc import Iterator, Sequence

from jobs_lint.kinds.ray.clusters import ClusterSpec
from jobs_lint.kinds.ray.groups import Workers
from jobs_lint.kubernetes.pods import Pod
from jobs_lint.kubernetes.workloads import KueueSupport, PodGroup, PodSet, Workload
from jobs_lint.targets import KUBERAY
from jobs_lint.views.base import Origin, View

_LONGEST_CLUSTER_NAME = 53


class RayObject(Workload):
    target = KUBERAY
    kueue_support = KueueSupport.BUILT_IN
    path_to_cluster: tuple[str, ...] = ()

    def __init__(self, origin: Origin) -> None:
        super().__init__(origin)
        spec = self.spec.get(*self.path_to_cluster)
        annotations = self.queued_metadata["annotations"]
        self.cluster = ClusterSpec(spec, self, annotations, hosts_submitter=self.submits_from_head)

    @property
    def cluster_suffix_length(self) -> int:
        """How much longer its cluster's name is than its own."""
        return len("-xxxxx")

    @property
    def longest_accepted_name(self) -> int:
        return _LONGEST_CLUSTER_NAME - self.cluster_suffix_length

    @property
    def submits_from_head(self) -> bool:
        return False

    @property
    def creates_cluster(self) -> bool:
        return True

    @property
    def groups(self) -> Sequence[PodGroup]:
        return self.cluster.groups if self.creates_cluster else []

    @property
    def deciding_group(self) -> PodGroup | None:
        """A cluster runs until it is deleted."""
        return None

    @property
    def lists_every_group(self) -> bool:
        return self.creates_cluster and self.cluster.lists_every_group

    @property
    def pod_sets(self) -> list[PodSet]:
        return [one.pod_set if isinstance(one, Workers) else PodSet(one, one.count, one.pod) for one in self.groups]

    @property
    def pods(self) -> list[Pod]:
        return [group.template for group in self.cluster.groups] if self.creates_cluster else []

    def parts(self) -> Iterator[View]:
        if self.creates_cluster:
            yield self.cluster
            yield from self.cluster.groups
        yield from super().parts()


class RayCluster(RayObject):
    @property
    def cluster_suffix_length(self) -> int:
        return 0


class RayService(RayObject):
    path_to_cluster = ("rayClusterConfig",)
