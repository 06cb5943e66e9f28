"""The pods start, and training does not."""

import re
from collections.abc import Iterator

from jobs_lint.kinds.training_operator.jobs import TrainingJob
from jobs_lint.kinds.training_operator.pytorch import PyTorchJob
from jobs_lint.kubernetes.pods import DEFAULT_SHARED_MEMORY, Container, Pod
from jobs_lint.kubernetes.quantities import MI, quantity
from jobs_lint.kubernetes.workloads import PodGroup
from jobs_lint.launch.commands import Launcher
from jobs_lint.launch.processes import Launch, command_of
from jobs_lint.rule import Node, Problem, Severity, code, plural
from jobs_lint.views.numbers import is_count
from jobs_lint_rules.groups import LAUNCH

_OWN_RENDEZVOUS = r"(?i)rdzv|master[-_]?(addr|ip)|init[-_]method|dist[-_]url|standalone|nnodes|tcp://|file://|-worker-0"


@LAUNCH.rule(Severity.WARNING)
def no_rendezvous(job: PyTorchJob) -> Iterator[Problem]:
    """Several Workers have no way to find each other.

    With neither a Master nor an elasticPolicy the operator sets no `MASTER_ADDR`, `RANK` or `WORLD_SIZE`, and
    each torchrun waits on its own machine for the others. Independent workers can ignore this.
    """
    worker = job.replicas.get("Worker")
    if not (worker and job.elastic_policy.absent and job.lacks("Master") and job.release >= (1, 4)):
        return
    count, container = worker.count, worker.main_container
    if count and count.value > 1 and container and command_of(container).complete:
        texts = [node.text for node in (*container.words, *(one for pair in container.variables() for one in pair))]
        if not container.may_define("MASTER_ADDR") and not re.search(_OWN_RENDEZVOUS, " ".join(texts)):
            message = f"{count.value} Workers have no Master and no elasticPolicy, so they cannot find each other"
            yield Problem(
                worker.key, message, "make one of them a Master, or add an elasticPolicy", {count.node: "the count"}
            )


@LAUNCH.rule(Severity.ERROR)
def launcher_flag_conflict(launch: Launch) -> Iterator[Problem]:
    """A torchrun flag contradicts the number of pods.

    A flag beats what the operator sets. With `--nnodes` too high the pods wait for nodes that never come, with
    it too low the rest are left out, and with `--standalone` each pod trains or waits alone.
    """
    job, pods, flags = launch.job, launch.pods, launch.command.flags
    if launch.command.launcher is not Launcher.TORCHRUN or launch.is_mpi or not pods:
        return
    # Workers with no rendezvous from the operator may be meant to run apart.
    is_one_group = not isinstance(job, PyTorchJob) or bool(job.elastic_policy) or "Master" in job.replicas
    related = {pods.node: "the pods"} if pods.node else {}
    if (flag := flags.get("standalone")) and pods.value > 1 and is_one_group:
        yield Problem(
            flag.node, f"with --standalone the {pods.value} pods never train together", "remove the flag", related
        )
    elif (
        (flag := flags.get("nnodes"))
        and all(map(is_count, bounds := flag.value.split(":")))
        and "standalone" not in flags
    ):
        is_short, is_over = pods.value < int(bounds[0]), pods.value > int(bounds[-1]) and is_one_group
        if not (is_short or is_over):
            return
        if isinstance(job, PyTorchJob) and job.elastic_policy:
            if job.elastic_policy["metrics"] or job.is_scaled_from_outside or (is_over and "Master" in job.replicas):
                return
        outcome = "they wait for the rest forever" if is_short else "they do not train together"
        message = f"--nnodes is {flag.value}, but the job has {plural(pods.value, 'pod')}, so {outcome}"
        yield Problem(flag.node, message, "remove the flag: the operator sets the number", related)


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
    return bool(flag) and not (flag and flag.number and pods and gpus and flag.number.value > pods.value * gpus.value)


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
    message = f"{plural(count, 'pod')} × {gpus.value} GPUs, but {launch.setting_name} {processes.value} {used}"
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


@LAUNCH.rule(Severity.WARNING)
def overridden_env(job: TrainingJob) -> Iterator[Problem]:
    """A container sets a variable that the operator sets too.

    The operator appends its own, and the later one wins, so the value in the manifest is never seen. Which
    variables it sets depends on the job and the release.
    """
    for group in job.groups:
        for container in group.pod.containers:
            yield from _overridden(group, container)


def _overridden(group: PodGroup, container: Container) -> Iterator[Problem]:
    if not container.env.items:
        return
    injected = group.injected_variables(container)
    for item in container.env:
        name = item["name"]
        if name.text in injected and not _may_do_no_harm(name.text, item["value"], injected[name.text]):
            yield Problem(name, f"the operator replaces {code(name.text)} with its own value", "remove it")


def _may_do_no_harm(name: str, value: Node, injected: str | None) -> bool:
    """Whether the operator's value is, or may be, what the author wants anyway."""
    if name == "PYTHONUNBUFFERED" or value.unknown or "$(" in value.text:
        return True
    if name == "MASTER_PORT":
        return injected in (value.text, None)
    return name == "MASTER_ADDR" and value.text == injected


@LAUNCH.rule(Severity.WARNING)
def missing_shared_memory(job: TrainingJob) -> Iterator[Problem]:
    """A pod has several GPUs and nothing mounted at /dev/shm.

    A container gets 64Mi of shared memory. NCCL and data loader workers need far more, and die with a bus error
    or "No space left on device".
    """
    for container in (container for pod in job.pods for container in pod.containers):
        gpus = container.gpus
        if gpus and gpus.value > 1 and (memory := container.shared_memory()) and memory[1].name == "volumeMounts":
            if not container.may_define("NCCL_SHM_DISABLE"):
                message = f"{gpus.value} GPUs share the default {DEFAULT_SHARED_MEMORY // MI}Mi of /dev/shm"
                yield Problem(gpus.node.key, message, "mount an `emptyDir` with `medium: Memory` at /dev/shm")


@LAUNCH.rule(Severity.WARNING)
def suspicious_quantity(container: Container) -> Iterator[Problem]:
    """A quantity is valid, but cannot be what was meant.

    `512m` of memory is half a byte, `16` is sixteen bytes, and `500M` of CPU is half a billion cores. The pod
    is killed at once, or never scheduled.
    """
    for entry in (*container.requests.entries, *container.limits.entries):
        if entry.name in ("memory", "ephemeral-storage"):
            yield from _tiny_size(entry)
        elif entry.name == "cpu" and (amount := quantity(entry) or 0) >= 10_000:
            yield Problem(
                entry, f"cpu {code(entry.text)} is {amount:,.0f} cores", "write cores, or thousandths with `m`"
            )


@suspicious_quantity.also
def _volume_size(pod: Pod) -> Iterator[Problem]:
    for volume in (volume for volume in pod.spec["volumes"] if "emptyDir" in volume.fields):
        yield from _tiny_size(volume.get("emptyDir", "sizeLimit"), smallest=1000)


def _tiny_size(size: Node, smallest: int = MI) -> Iterator[Problem]:
    if 0 < (amount := quantity(size) or 0) < smallest:
        digits = size.text.rstrip("mkKi")
        advice = f"write {code(digits + ('Gi' if amount < 256 and digits == size.text else 'Mi'))}"
        yield Problem(size, f"{size.name} {code(size.text)} is {amount:g} bytes", advice)
