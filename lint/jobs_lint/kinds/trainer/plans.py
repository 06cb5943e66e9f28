"""A TrainJob with its runtime: what Trainer works out before it builds any pod."""

from functools import cached_property

from jobs_lint.kinds.jobset import ReplicatedJob
from jobs_lint.kinds.trainer.counts import at_least_one
from jobs_lint.kinds.trainer.patches import patched_jobset_metadata
from jobs_lint.kinds.trainer.runtimes import STEP_CONTAINERS, Runtime
from jobs_lint.kubernetes.workloads import Workload
from jobs_lint.syntax.nodes import Node
from jobs_lint.views.numbers import Number, number_at

PORT = 29500


class Plan:
    def __init__(self, job: Workload, runtime: Runtime, *, is_assumed: bool = False) -> None:
        self.job, self.runtime, self.is_assumed = job, runtime, is_assumed
        self.trainer, self.policy, self.release = job.spec["trainer"], runtime.policy, job.targets.trainer
        self.framework = runtime.framework

    @cached_property
    def trainer_job(self) -> ReplicatedJob | None:
        """The plugins look no further than the first job with the label."""
        return next(iter(self.runtime.trainer_jobs), None)

    @property
    def jobset_metadata(self) -> Node:
        return patched_jobset_metadata(self.runtime.jobset.metadata, self.job)

    @property
    def node_count(self) -> Number | None:
        return self.pods_per_job(self.trainer_job) if self.trainer_job else None

    @property
    def first_host(self) -> str | None:
        """Where the plugins tell pods to meet, whatever the runtime calls its job and its subdomain."""
        name = self.job.name.string
        return name and f"{name}-node-0-0.{name}"

    @property
    def first_endpoint(self) -> str | None:
        return self.first_host and f"{self.first_host}:{PORT}"

    @property
    def launcher_is_a_node(self) -> bool | None:
        if self.framework not in ("mpi", None):
            return False
        setting = self.policy.get("mpi", "runLauncherAsNode")
        return None if setting.unknown else setting.value is True

    @cached_property
    def resources(self) -> Node:
        """What the plugins count processes by. It is never a merge of the job's and the runtime's."""
        given = self.trainer["resourcesPerNode"]
        if not given.absent:
            return given
        for source in self.runtime.jobs:
            if source.role == "node" or source.ancestor.text == "trainer":
                container = source.pod.container("node")
                return container.resources if container else source.pod.spec["containers"]["resources"]
        return given

    def count(self, source: ReplicatedJob) -> Number | None:
        pods = self.pods_per_job(source)
        if source.ancestor.text in STEP_CONTAINERS:
            return pods
        jobs = at_least_one(source.entry["replicas"])
        return Number(jobs.value * pods.value, pods.node) if jobs and pods else None

    def pods_per_job(self, source: ReplicatedJob) -> Number | None:
        asked = self.trainer["numNodes"]
        may_be_mpi = self.framework is None and not self.runtime.lacks_job("launcher")
        if source.ancestor.unknown or (may_be_mpi and not asked.absent):
            return None
        if self.framework == "mpi" and source.role == "node" and not asked.absent:
            return self._mpi_workers(number_at(asked))
        if self.framework != "mpi" and source is self.trainer_job and not asked.absent:
            return number_at(asked)
        if source.ancestor.text == "trainer" and not self.policy.absent:
            return at_least_one(self.policy["numNodes"])
        return at_least_one(source.node["parallelism"])

    def _mpi_workers(self, nodes: Number | None) -> Number | None:
        if not nodes or self.launcher_is_a_node is None:
            return None
        return Number(max(nodes.value - 1, 1), nodes.node) if self.launcher_is_a_node else nodes
