"""How a job starts its processes, whatever its kind."""

from jobs_lint.kubernetes.pods import Container
from jobs_lint.kubernetes.workloads import Workload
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
