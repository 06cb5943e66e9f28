"""The training operator's jobs: PyTorchJob and its kin."""

from collections.abc import Iterator

from jobs_lint.kinds.registry import JOB_KINDS, MPI_V2
from jobs_lint.kubernetes.objects import KubernetesObject
from jobs_lint.kubernetes.pods import Container, Pod, Workload
from jobs_lint.schemas.shapes import MPI_OPERATOR, Consumer, SchemaRelease
from jobs_lint.syntax.nodes import Node
from jobs_lint.targets import OPERATOR
from jobs_lint.views.base import Context, View
from jobs_lint.views.numbers import Number, number_at

_MPI_VOLUMES = ("ssh-auth", "mpi-job-config", "mpi-job-kubectl")
_MASTER_VARIABLES = ("MASTER_ADDR", "MASTER_PORT", "RANK", "WORLD_SIZE")
_PET_MASTER_VARIABLES = ("PET_MASTER_ADDR", "PET_MASTER_PORT", "PET_NODE_RANK")
_ELASTIC_VARIABLES = {
    "maxRestarts": "PET_MAX_RESTARTS",
    "rdzvId": "PET_RDZV_ID",
    "rdzvConf": "PET_RDZV_CONF",
    "nProcPerNode": "PET_NPROC_PER_NODE",
}


class Replica(View):
    def __init__(self, node: Node, job: "TrainingJob") -> None:
        self.node, self.resource, self.job = node, job, job
        # The operator's spelling of the role, or the author's if the operator has none like it.
        self.role = next((role for role in job.facts.roles if role.lower() == node.name.lower()), node.name)
        self.count = number_at(node["replicas"], 0 if job.kind == "MPIJob" and self.role == "Worker" else 1)
        self.pod = Pod(node["template"], job)

    @property
    def key(self) -> Node:
        return self.node.key

    @property
    def restart_policy(self) -> str | None:
        """The policy in effect, or None if unknown."""
        written = self.node["restartPolicy"]
        default = "OnFailure" if self.job.is_mpi_v2 and self.role == "Launcher" else self.job.facts.restart_policy
        return None if written.unknown else written.text or default

    @property
    def main_container(self) -> Container | None:
        if name := self.job.facts.container:
            return self.pod.container(name)
        return self.pod.containers[0] if self.pod.containers else None


class TrainingJob(Workload):
    def __init__(self, node: Node, context: Context, kind: str) -> None:
        self.facts = JOB_KINDS[kind]
        self.is_mpi_v2 = kind == "MPIJob" and node["apiVersion"].text == MPI_V2
        self.target = "" if self.is_mpi_v2 else OPERATOR
        self.release = context.targets.training_operator
        super().__init__(node, context, kind)
        self.run_policy, self.replica_map = self.spec["runPolicy"], self.spec[self.facts.replica_map]
        self.all_replicas = [Replica(entry, self) for entry in self.replica_map.entries if not entry.unknown]
        self.replicas = {replica.role: replica for replica in self.all_replicas}
        self.pods = [replica.pod for replica in self.all_replicas]
        if kind == "MPIJob":
            for pod in self.pods:
                pod.supplied_volumes = _MPI_VOLUMES

    def schema(self) -> tuple[SchemaRelease, str]:
        if self.is_mpi_v2:
            return SchemaRelease(MPI_OPERATOR, (0, 8), Consumer.CRD), self.kind
        return SchemaRelease(OPERATOR, self.release, Consumer.CRD), self.kind

    def parts(self) -> Iterator[View]:
        yield from self.all_replicas
        yield from super().parts()

    @property
    def lists_every_replica(self) -> bool:
        """False if a template hides a role, or a role is misspelt and so could be any."""
        return (
            bool(self.replica_map)
            and not self.replica_map.open
            and len(self.all_replicas) == len(self.replica_map.fields)
            and all(role in self.facts.roles for role in self.replicas)
        )

    def lacks(self, role: str) -> bool:
        return role not in self.replicas and self.lists_every_replica

    @property
    def pod_count(self) -> Number | None:
        counts = [replica.count for replica in self.all_replicas if replica.count]
        if not counts or not self.lists_every_replica or len(counts) < len(self.all_replicas):
            return None
        branches = self.context.document.branches
        if branches and len({id(branches.at(count.node.start)) for count in counts}) > 1:
            return None
        return Number(sum(count.value for count in counts), max(counts, key=lambda count: count.value).node)

    @property
    def deciding_replica(self) -> Replica | None:
        """The replica whose success is the job's."""
        for role in self.facts.deciders:
            if not self.lacks(role):
                return self.replicas.get(role)
        return None

    def operator_variables(self) -> set[str]:
        """The variables that the operator certainly sets in this job's containers."""
        distributed = self.kind == "TFJob" and (count := self.pod_count) and count.value > 1
        return {"TF_CONFIG"} if distributed else set(self.facts.variables)


class PyTorchJob(TrainingJob):
    master_variables = (*_MASTER_VARIABLES, *_PET_MASTER_VARIABLES)

    def __init__(self, node: Node, context: Context, kind: str) -> None:
        super().__init__(node, context, kind)
        self.elastic_policy = self.spec["elasticPolicy"]

    def bound(self, name: str) -> Number | None:
        """`minReplicas` or `maxReplicas` after defaulting: the other bound, or else the Worker count."""
        other = "minReplicas" if name == "maxReplicas" else "maxReplicas"
        for written in (self.elastic_policy[name], self.elastic_policy[other]):
            if not written.absent:
                return number_at(written)
        worker = self.replicas.get("Worker")
        return worker.count if worker else Number(0, self.elastic_policy) if self.lacks("Worker") else None

    @property
    def is_scaled_from_outside(self) -> bool:
        """Whether an HPA, a KEDA ScaledObject or the like may change the Worker count."""

        def aims_here(other: KubernetesObject) -> bool:
            name = other.spec.get("scaleTargetRef", "name")
            return bool(other.spec["scaleTargetRef"]) and (not name or not self.name or name.text == self.name.text)

        words = ("scaleTargetRef", self.kind)
        return bool(
            self.nearest(KubernetesObject, (*words, self.name.text), aims_here)
            or self.nearest(KubernetesObject, words, aims_here, reach=2)
        )

    def operator_variables(self) -> set[str]:
        names = {"PYTHONUNBUFFERED"}
        has_master = "Master" in self.replicas
        if has_master:
            names.update(self.master_variables if self.release >= (1, 7) else _MASTER_VARIABLES)
        if self.elastic_policy:
            names.update(("PET_RDZV_ENDPOINT", "PET_RDZV_BACKEND", "PET_NNODES"))
            names.update(variable for field, variable in _ELASTIC_VARIABLES.items() if self.elastic_policy[field])
        if self.release >= (1, 7):
            names.add("PET_NNODES")
            if self.release >= (1, 8) or has_master:
                names.add("PET_NPROC_PER_NODE")
        return names
