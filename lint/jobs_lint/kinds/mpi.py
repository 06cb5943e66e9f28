"""The MPIJob: v1 is the training operator's, and v2beta1 the MPI operator's."""

from abc import abstractmethod

from jobs_lint.kinds.records import KindRecord, Served, Version
from jobs_lint.kinds.training_operator.jobs import (
    FAMILY,
    KUBEFLOW,
    OperatorJob,
    Replica,
    TrainingJob,
    operator_markers,
    operator_schema,
)
from jobs_lint.kubernetes.additions import Additions
from jobs_lint.kubernetes.pods import Container
from jobs_lint.kubernetes.workloads import HostFile, Injected, KueueSupport, Variables
from jobs_lint.schemas.shapes import MPI_OPERATOR, Consumer, SchemaRelease, Shape, definition
from jobs_lint.targets import OPERATOR, Targets
from jobs_lint.views.numbers import Number, at_most, number_at

_CONFIG_MOUNT = {"mpi-job-config": "/etc/mpi"}
_HOST_FILE = Injected("/etc/mpi/hostfile")
_SSH_OPTIONS = Injected("-o ConnectionAttempts=10")
_NO_GPUS = dict.fromkeys(("NVIDIA_VISIBLE_DEVICES", "NVIDIA_DRIVER_CAPABILITIES"), Injected(""))


class MPIJob(TrainingJob):
    replica_key = "mpiReplicaSpecs"
    roles = ("Launcher", "Worker")
    deciders = single_roles = ("Launcher",)
    uses_ssh = True

    @property
    def required_role(self) -> str:
        return "Launcher"

    @property
    def refuses_invalid_spec(self) -> bool:
        return True

    def default_count(self, role: str) -> int:
        return 0 if role == "Worker" else 1

    def supplied_volumes(self, role: str) -> tuple[str, ...]:
        return tuple(self.additions(role).mounts)

    def variables_for(self, replica: Replica, container: Container, index: int) -> Variables:
        return self.launcher_variables() if replica.role == "Launcher" and container is replica.main_container else {}

    @abstractmethod
    def launcher_variables(self) -> Variables:
        """What the operator appends to the launcher's first container."""

    def workers_at_once(self, count: Number | None) -> Number | None:
        """Elastic Horovod starts on the workers that it discovers."""
        launcher = self.replicas.get("Launcher")
        words = launcher.main_container.words if launcher and launcher.main_container else []
        return at_most(1, count) if any("--host-discovery-script" in word.text for word in words) else count

    @property
    def host_file(self) -> HostFile | None:
        launcher, worker = self.replicas.get("Launcher"), self.replicas.get("Worker")
        if not (launcher and worker and launcher.main_container):
            return None
        named, launcher_too = self.spec["mpiImplementation"], self.spec["runLauncherAsWorker"]
        return HostFile(
            self.host_count(launcher.main_container, worker),
            number_at(self.spec["slotsPerWorker"], 1),
            worker.main_container,
            "OpenMPI" if named.absent else named.string,
            self.uses_ssh,
            None if launcher_too.unknown else launcher_too.value is True,
        )

    def host_count(self, launcher: Container, worker: Replica) -> Number | None:
        """How many hosts the operator puts in the host file."""
        launcher_too, workers = self.spec["runLauncherAsWorker"], worker.count
        if launcher_too.unknown or not workers:
            return None
        return Number(workers.value + 1, workers.node) if launcher_too.value is True else workers


class MPIJobV1(MPIJob, OperatorJob):
    kueue_support = KueueSupport.NONE
    uses_ssh = False

    def additions(self, role: str) -> Additions:
        if role == "Worker":
            return Additions(mounts=_CONFIG_MOUNT)
        return Additions(("kubectl-delivery",), {**_CONFIG_MOUNT, "mpi-job-kubectl": "/opt/kube"})

    def launcher_variables(self) -> Variables:
        return {"OMPI_MCA_orte_default_hostfile": _HOST_FILE, "OMPI_MCA_plm_rsh_agent": Injected("/etc/mpi/kubexec.sh")}

    def init_container_for(self, role: str) -> dict[str, object] | None:
        limits = {"cpu": "100m", "memory": "512Mi", "ephemeral-storage": "5Gi"}
        return {"name": "kubectl-delivery", "resources": {"limits": limits}} if role == "Launcher" else None

    def host_name(self, role: str, index: int) -> None:
        """It makes no Services: the launcher reaches the workers through `kubectl exec`."""

    def host_count(self, launcher: Container, worker: Replica) -> Number | None:
        # Some releases count a launcher with GPUs as a worker.
        has_no_gpus = launcher.gpus == Number(0, launcher.limits)
        return super().host_count(launcher, worker) if has_no_gpus else None


class MPIJobV2(MPIJob):
    kueue_support = KueueSupport.BUILT_IN
    sets_cluster_dns = True

    @property
    def needs_worker_pods(self) -> bool:
        return True

    def default_restart_policy(self, role: str) -> str:
        return "OnFailure" if role == "Launcher" else "Never"

    def additions(self, role: str) -> Additions:
        path = self.spec["sshAuthMountPath"]
        keys = {"ssh-auth": "" if path.unknown else path.text or "/root/.ssh"}
        return Additions(mounts=keys if role == "Worker" else keys | _CONFIG_MOUNT)

    def launcher_variables(self) -> Variables:
        named, slots = self.spec["mpiImplementation"], self.spec["slotsPerWorker"]
        slot_count = Injected("1") if slots.absent else Injected(slots.text or None, slots or None)
        by_implementation = {
            "OpenMPI": {
                "OMPI_MCA_orte_default_hostfile": _HOST_FILE,
                "OMPI_MCA_plm_rsh_args": _SSH_OPTIONS,
                "OMPI_MCA_orte_keep_fqdn_hostnames": Injected("true"),
                "OMPI_MCA_orte_set_default_slots": slot_count,
            },
            "Intel": {
                "I_MPI_HYDRA_HOST_FILE": _HOST_FILE,
                "I_MPI_HYDRA_BOOTSTRAP_EXEC_EXTRA_ARGS": _SSH_OPTIONS,
                "I_MPI_PERHOST": slot_count,
            },
            "MPICH": {"HYDRA_HOST_FILE": _HOST_FILE, "HYDRA_LAUNCH_EXTRA_ARGS": _SSH_OPTIONS},
        }
        variables = by_implementation.get("OpenMPI" if named.absent else named.text, {})
        launcher_too = self.spec["runLauncherAsWorker"]
        return variables | _NO_GPUS if launcher_too.absent or launcher_too.value is False else variables

    def host_name(self, role: str, index: int) -> str | None:
        if not self.name:
            return None
        pod = "launcher" if role == "Launcher" else f"worker-{index}"
        return f"{self.name.text}-{pod}.{self.name.text}"


def _v2_schema(targets: Targets) -> Shape:
    return definition(SchemaRelease(MPI_OPERATOR, (0, 8), Consumer.CRD), "MPIJob")


RECORDS = (
    KindRecord(
        KUBEFLOW,
        "MPIJob",
        FAMILY,
        (
            Version("v2beta1", MPIJobV2, _v2_schema),
            Version("v1", MPIJobV1, operator_schema("MPIJob"), Served(OPERATOR, first=(1, 4))),
        ),
        operator_markers("MPIJob"),
        retired=("v1alpha1", "v1alpha2"),
        telling_field=MPIJob.replica_key,
    ),
)
