"""The pods cannot form one group."""

import re
from collections.abc import Iterator

from jobs_lint.kinds.training_operator.pytorch import PyTorchJob
from jobs_lint.kubernetes.pods import Container
from jobs_lint.kubernetes.workloads import Workload
from jobs_lint.launch.commands import Launcher
from jobs_lint.launch.processes import Launch, command_of
from jobs_lint.rule import Problem, Severity, plural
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
    if count and count.value > 1 and container and not _may_meet_by_itself(container):
        message = f"{count.value} Workers have no Master and no elasticPolicy, so they cannot find each other"
        advice = "make one of them a Master, or add an elasticPolicy"
        yield Problem(worker.key, message, advice, {count.node: "the count"})


def _may_meet_by_itself(container: Container) -> bool:
    if not command_of(container).complete or container.may_define("MASTER_ADDR"):
        return True
    nodes = [*container.words, *(node for name_and_value in container.variables() for node in name_and_value)]
    return any(re.search(_OWN_RENDEZVOUS, node.text) for node in nodes)


@LAUNCH.rule(Severity.ERROR)
def launcher_flag_conflict(launch: Launch) -> Iterator[Problem]:
    """A torchrun flag contradicts the number of pods.

    A flag beats what the operator sets. With `--nnodes` too high the pods wait for nodes that never come, with
    it too low the rest are left out, and with `--standalone` each pod trains or waits alone.
    """
    pods, flags = launch.pods, launch.command.flags
    if launch.command.launcher is not Launcher.TORCHRUN or launch.is_mpi or not pods:
        return
    related = {pods.node: "the pods"} if pods.node else {}
    if flag := flags.get("standalone"):
        if pods.value > 1 and _is_one_group(launch.job):
            message = f"with --standalone the {pods.value} pods never train together"
            yield Problem(flag.node, message, _instead_of_standalone(launch.job, pods.value), related)
    elif (flag := flags.get("nnodes")) and (outcome := _outcome_of_node_count(flag.value, pods.value, launch.job)):
        message = f"--nnodes is {flag.value}, but the job has {plural(pods.value, 'pod')}, so {outcome}"
        is_injected = _is_injected("PET_NNODES", launch.job)
        advice = "remove the flag: the operator sets the number" if is_injected else f"set it to {pods.value}"
        yield Problem(flag.node, message, advice, related)


def _is_injected(variable: str, job: Workload) -> bool:
    return any(variable in group.injected_variables(one) for group in job.groups for one in group.pod.containers)


def _instead_of_standalone(job: Workload, pods: int) -> str:
    # Before 1.7 a job with a Master gets its address and ranks only under names that torchrun does not read.
    if _is_injected("MASTER_ADDR", job) and not _is_injected("PET_NNODES", job):
        return f"use `--nnodes={pods} --node_rank=$(RANK) --master_addr=$(MASTER_ADDR) --master_port=$(MASTER_PORT)`"
    return "remove the flag"


def _is_one_group(job: Workload) -> bool:
    """Workers with no rendezvous from the operator may be meant to run apart."""
    return not isinstance(job, PyTorchJob) or bool(job.elastic_policy) or "Master" in job.replicas


def _outcome_of_node_count(nnodes: str, pods: int, job: Workload) -> str | None:
    """None if the pods fit it, or may."""
    bounds = nnodes.split(":")
    if not all(map(is_count, bounds)):
        return None
    is_short, is_over = pods < int(bounds[0]), pods > int(bounds[-1]) and _is_one_group(job)
    if not (is_short or is_over):
        return None
    if isinstance(job, PyTorchJob) and job.elastic_policy:
        # With a Master, too many pods is `master-in-elastic-job`.
        if job.elastic_policy["metrics"] or job.is_scaled_from_outside or (is_over and "Master" in job.replicas):
            return None
    if not is_short:
        return "they do not train together"
    return "it waits for the rest forever" if pods == 1 else "they wait for the rest forever"
