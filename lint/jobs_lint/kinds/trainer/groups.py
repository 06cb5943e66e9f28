"""The pods that a TrainJob gets from each job of its runtime."""

from collections.abc import Collection

from jobs_lint.kinds.jobset import ReplicatedJob
from jobs_lint.kinds.trainer.merging import CONTAINER_FIELDS, merged_template, template_without_runtime
from jobs_lint.kinds.trainer.runtimes import Runtime
from jobs_lint.kubernetes.pods import Container, Pod
from jobs_lint.kubernetes.workloads import Injected, PodGroup, Variables, Workload
from jobs_lint.syntax.nodes import Node
from jobs_lint.views.numbers import Number, number_at

_TORCH_PORT = "29500"


class UnknownStep(PodGroup):
    """What a TrainJob whose runtime is unknown says of its pods by itself."""

    def __init__(self, job: Workload) -> None:
        self.trainer = job.spec["trainer"]
        pod = Pod(template_without_runtime(self.trainer), job, partial=True)
        super().__init__("node", number_at(self.trainer["numNodes"]), pod)

    def injected_variables(self, container: Container, index: int = 0) -> Variables:
        processes = self.trainer["numProcPerNode"]
        return {"PET_NPROC_PER_NODE": Injected(processes.text, processes)} if processes else {}


class Step(PodGroup):
    """A runtime's job with the TrainJob's `trainer` applied. Its patches are not, so the pod is partial."""

    def __init__(self, job: Workload, runtime: Runtime, source: ReplicatedJob) -> None:
        self.job, self.runtime, self.source, self.trainer = job, runtime, source, job.spec["trainer"]
        template = merged_template(source.pod, self.trainer, self._fields_taken(), job.targets.trainer)
        super().__init__(source.role, self._count(), Pod(template, job, partial=True))

    @property
    def is_trainer(self) -> bool:
        return self.source.ancestor.text == "trainer"

    def injected_variables(self, container: Container, index: int = 0) -> Variables:
        variables = {"JOB_COMPLETION_INDEX": Injected(str(index))} if self.source.is_indexed else {}
        if not (self.is_trainer and self.trainer and self.runtime.policy["torch"] and container.name.text == "node"):
            return variables
        processes = self._own_or(self.runtime.policy["torch"], "numProcPerNode")
        variables["PET_NNODES"] = Injected(str(self.count.value) if self.count else None)
        variables["PET_NPROC_PER_NODE"] = Injected(processes.text or None, processes or None)
        variables["PET_NODE_RANK"] = Injected(str(index))
        if container.node["command"].data() != ["tune", "run"]:
            name = self.job.name.string
            variables["PET_MASTER_ADDR"] = Injected(name and f"{name}-node-0-0.{name}")
            variables["PET_MASTER_PORT"] = Injected(_TORCH_PORT)
        return variables

    def host_name(self, index: int) -> str | None:
        return self.source.host_name_under(self.job.name, 0, index)

    @property
    def _is_mpi_worker(self) -> bool:
        return bool(self.runtime.policy["mpi"]) and self.source.name.text == "node"

    @property
    def _launcher_is_a_node(self) -> bool:
        return self.runtime.policy.get("mpi", "runLauncherAsNode").value is True

    def _own_or(self, policy: Node, field: str) -> Node:
        return policy[field] if self.trainer[field].absent else self.trainer[field]

    def _fields_taken(self) -> Collection[str]:
        if self.is_trainer:
            return CONTAINER_FIELDS
        return ("env", "resourcesPerNode") if self._is_mpi_worker and self._launcher_is_a_node else ()

    def _count(self) -> Number | None:
        if self._is_mpi_worker and not self.trainer["numNodes"].absent:
            nodes = number_at(self.trainer["numNodes"])
            return Number(max(nodes.value - 1, 1), nodes.node) if nodes and self._launcher_is_a_node else nodes
        if not self.is_trainer:
            return self.source.count
        if self.runtime.policy["mpi"]:  # the TrainJob's own count is for the workers
            return number_at(self.runtime.policy["numNodes"], 1)
        return number_at(self._own_or(self.runtime.policy, "numNodes"), 1)
