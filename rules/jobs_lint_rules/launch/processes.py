"""The number of processes does not fit the GPUs or the slots."""

import re
from collections.abc import Iterator

from jobs_lint.launch.commands import Launcher
from jobs_lint.launch.processes import Launch
from jobs_lint.rule import Problem, Severity, code, plural
from jobs_lint_rules.groups import LAUNCH


@LAUNCH.rule(Severity.ERROR)
def invalid_process_count(launch: Launch) -> Iterator[Problem]:
    """`nprocPerNode` is a value that torchrun does not take.

    The operator passes the string on unchecked, and torchrun aborts in every pod.
    """
    setting, command = launch.setting, launch.command
    is_read = command.launcher is Launcher.TORCHRUN and command.complete and "nproc-per-node" not in command.flags
    if is_read and setting.text and not re.fullmatch(r"auto|[a-z]{1,2}pu|0*[1-9]\d*", setting.text):
        yield Problem(
            setting, f"torchrun cannot start {code(setting.text)} processes", "use a number above 0, or `auto`"
        )


@LAUNCH.rule(Severity.WARNING)
def processes_exceed_gpus(launch: Launch) -> Iterator[Problem]:
    """A pod starts more processes than it has GPUs.

    Each process takes the GPU of its local rank, so the surplus ones fail with "invalid device ordinal".
    """
    processes, gpus = launch.processes, launch.gpus
    if processes and gpus and processes.value > gpus.value > 0 and not _fewer_ranks(launch):
        message = f"{launch.setting_name} starts {processes.value} processes in a pod with {plural(gpus.value, 'GPU')}"
        yield Problem(processes.node, message, f"set it to {gpus.value}, or raise the limit", {gpus.node: "the GPUs"})


def _fewer_ranks(launch: Launch) -> bool:
    """Whether mpirun's `-np` may leave slots empty."""
    flag, pods, gpus = launch.command.flags.get("np"), launch.pods, launch.gpus
    if not flag:
        return False
    return not (flag.number and pods and gpus) or flag.number.value <= pods.value * gpus.value


@LAUNCH.rule(Severity.WARNING)
def idle_gpus(launch: Launch) -> Iterator[Problem]:
    """A pod holds more GPUs than it starts processes.

    With one process for each GPU, the usual way, the others are paid for and sit idle. A process that drives
    several GPUs by itself can ignore this.
    """
    processes, gpus, pods = launch.processes, launch.gpus, launch.pods
    if not (processes and gpus and 0 < processes.value < gpus.value):
        return
    count = pods.value if pods else 1
    flag = launch.command.flags.get("np")
    if flag and not (flag.number and flag.number.value <= count * processes.value):
        return  # `mpi-slots-exceeded`, or unknown
    used = f"uses only {count * processes.value} of {count * gpus.value}"
    held = f"{plural(count, 'pod')} × {gpus.value} GPUs" if pods else f"each pod has {gpus.value} GPUs"
    message = f"{held}, but {launch.setting_name} {processes.value} {used}"
    yield Problem(processes.node, message, f"set it to {gpus.value}, or lower the limit", {gpus.node: "the GPUs"})


@LAUNCH.rule(Severity.WARNING)
def nproc_without_launcher(launch: Launch) -> Iterator[Problem]:
    """`nprocPerNode` is above 1, but the command is plain Python.

    Only torchrun reads that setting. One process starts in each pod, and `WORLD_SIZE` counts processes that
    never join.
    """
    declared = launch.declared
    if declared and declared.value > 1 and not launch.is_mpi and launch.command.launcher is Launcher.PYTHON:
        message = f"{launch.setting.name} is {declared.value}, but plain `python` starts 1 process in each pod"
        related = {launch.container.node["command"]: "the command"}
        yield Problem(declared.node, message, "start the script with `torchrun`", related)


@LAUNCH.rule(Severity.ERROR)
def mpi_slots_exceeded(launch: Launch) -> Iterator[Problem]:
    """mpirun asks for more processes than the workers have slots.

    Open MPI stops with "There are not enough slots available", after all the workers have been scheduled.
    """
    flag, pods, slots = launch.command.flags.get("np"), launch.pods, launch.declared
    ranks = flag.number if flag else None
    if ranks and pods and slots and 0 < pods.value * slots.value < ranks.value and launch.uses_operator_slots:
        supply = f"{plural(pods.value, 'worker')} × {plural(slots.value, 'slot')} make {pods.value * slots.value}"
        related = {one.node: note for one, note in ((pods, "the workers"), (slots, "the slots")) if one.node}
        yield Problem(
            ranks.node, f"mpirun asks for {ranks.value} processes, but {supply}", "lower it, or add slots", related
        )
