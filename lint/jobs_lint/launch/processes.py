"""How a job starts its processes: one model for PyTorchJob, MPIJob and a TrainJob merged with its runtime."""

import re
from collections.abc import Iterator

from jobs_lint.kinds.trainer import TrainJob
from jobs_lint.kinds.training_operator.jobs import PyTorchJob, TrainingJob
from jobs_lint.kubernetes.pods import Container, Workload
from jobs_lint.launch.commands import UNKNOWN, Command, Launcher, read_command
from jobs_lint.syntax.nodes import Node
from jobs_lint.views.base import View
from jobs_lint.views.numbers import Number, number_at

# mpirun options that place ranks by themselves, whatever the operator's slots are.
_OWN_PLACEMENT = ("H", "host", "hosts", "hostfile", "machinefile", "f", "N", "npernode", "ppn", "perhost")


class Launch(View):
    """One group of like pods, and the command that starts work on them. None means unknown."""

    def __init__(
        self,
        job: Workload,
        container: Container,
        command: Command,
        pods: Number | None,
        gpus: Number | None,
        setting: Node,
        *,
        is_mpi: bool = False,
        default: int | None = None,
    ) -> None:
        self.node, self.resource, self.job = container.node, job, job
        self.container, self.command, self.is_mpi = container, command, is_mpi
        self.pods, self.gpus = pods, gpus  # the pods that train in the whole job, and the GPUs in each of these
        self.setting = setting  # the field that gives the processes, or MPI slots, in a pod
        self.declared = number_at(setting, default)

    @property
    def processes(self) -> Number | None:
        """The processes that really start in a pod. A launcher's flag beats the job's field."""
        command = self.command
        if command.launcher is Launcher.TORCHRUN and not self.is_mpi:
            flag = command.flags.get("nproc-per-node")
            return flag.number if flag else self.declared if command.complete else None
        return self.declared if self.uses_operator_slots else None

    @property
    def uses_operator_slots(self) -> bool:
        """Whether mpirun places its ranks by the operator's host file and nothing else."""
        command, env = self.command, self.container.env
        options = " ".join(f"{name} {flag.value}" for name, flag in command.flags.items() if name != "x")
        options = f"{options} {' '.join(item['name'].text for item in env)}".lower()
        return (
            self.is_mpi
            and command.launcher is Launcher.MPIRUN
            and command.complete
            and not env.open
            and command.flags.keys().isdisjoint(_OWN_PLACEMENT)
            and not any(word in options for word in ("oversubscribe", "ppr:", "hostfile", "host_file", "$", "mapping"))
        )

    @property
    def setting_name(self) -> str:
        flag = self.command.flags.get("nproc-per-node")
        return flag.word.text.partition("=")[0] if flag else self.setting.name


def command_of(container: Container | None) -> Command:
    return read_command(container.node["command"], container.node["args"]) if container else UNKNOWN


def plainly_not_torchrun(job: TrainingJob) -> bool:
    """With no `command`, arguments that are a whole Python line count too."""
    containers = [container for replica in job.all_replicas if (container := replica.main_container)]
    commands = [
        command_of(one) if one.node["command"] else read_command(one.node["args"], one.node["command"])
        for one in containers
    ]
    return any(command.launcher in (Launcher.PYTHON, Launcher.IDLE) for command in commands)


def overrides_node_count(job: TrainingJob) -> bool:
    """Whether an `--nnodes` flag, which beats the elasticPolicy, may be in play."""
    words = (
        word.text for replica in job.all_replicas if replica.main_container for word in replica.main_container.words
    )
    return bool(re.search(r"""--nnodes(?![= ]["']?\$[({]?PET_NNODES)""", " ".join(words)))


def launches_of(job: Workload) -> Iterator[Launch]:
    if isinstance(job, PyTorchJob):
        yield from _pytorch(job)
    elif isinstance(job, TrainingJob) and job.kind == "MPIJob":
        yield from _mpi(job)
    elif isinstance(job, TrainJob):
        yield from _trainer(job)


def _pytorch(job: PyTorchJob) -> Iterator[Launch]:
    setting, pods = job.spec["nprocPerNode"], job.pod_count
    if (setting.absent and job.elastic_policy and job.release >= (1, 5)) or (
        job.release == (1, 7) and "Master" not in job.replicas
    ):
        setting = job.elastic_policy["nProcPerNode"]
    for replica in job.all_replicas:
        if container := replica.main_container:
            yield Launch(job, container, command_of(container), pods, container.gpus, setting)


def _mpi(job: TrainingJob) -> Iterator[Launch]:
    launcher, worker = job.replicas.get("Launcher"), job.replicas.get("Worker")
    if not (launcher and worker and launcher.main_container and worker.main_container):
        return
    also, pods = job.spec["runLauncherAsWorker"], worker.count
    if also.unknown or (not job.is_mpi_v2 and launcher.main_container.gpus != (0, launcher.main_container.limits)):
        pods = None  # the v1 operator counts a launcher with GPUs as a worker in some releases
    elif pods and also.value is True:
        pods = Number(pods.value + 1, pods.node)
    is_open_mpi = job.spec["mpiImplementation"].absent or job.spec["mpiImplementation"].text == "OpenMPI"
    command = command_of(launcher.main_container) if is_open_mpi else UNKNOWN
    gpus, slots = worker.main_container.gpus, job.spec["slotsPerWorker"]
    yield Launch(job, launcher.main_container, command, pods, gpus, slots, is_mpi=True, default=1)


def _trainer(job: TrainJob) -> Iterator[Launch]:
    runtime = job.runtime
    base = runtime.trainer_jobs[-1].pod.container("node") if runtime and runtime.trainer_jobs else None
    if not runtime:  # what the job gives by itself holds with any runtime
        command = read_command(job.trainer["command"], job.trainer["args"])
        gpus = job.container.gpus if job.container.resources else None
        if command.launcher is Launcher.TORCHRUN:
            yield Launch(
                job, job.container, command, number_at(job.trainer["numNodes"]), gpus, job.trainer["numProcPerNode"]
            )
        return
    if not base or not (runtime.policy["torch"] or runtime.policy["mpi"]):
        return

    def merged(field: str, fallback: Node) -> Node:
        return fallback if job.trainer[field].absent else job.trainer[field]

    is_mpi = bool(runtime.policy["mpi"])
    command = read_command(merged("command", base.node["command"]), merged("args", base.node["args"]))
    pods = number_at(merged("numNodes", runtime.policy["numNodes"]), 1)
    setting = merged("numProcPerNode", runtime.policy["mpi" if is_mpi else "torch"]["numProcPerNode"])
    worker = runtime.job("node")
    worker_container = (worker and worker.pod.container("node")) or base
    gpus = worker_container.gpus if job.container.resources.absent else job.container.gpus
    # Trainer may raise a single MPI slot to the GPU count, so one slot says nothing.
    launch = Launch(job, job.container, command, pods, gpus, setting, is_mpi=is_mpi)
    if is_mpi and launch.declared and launch.declared.value == 1 and not (gpus and gpus.value <= 1):
        launch.declared = None
    yield launch
