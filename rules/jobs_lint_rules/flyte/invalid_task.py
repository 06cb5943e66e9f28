"""Pytorch tasks from which Flyte makes no job that runs."""

import re
from collections.abc import Iterator

from jobs_lint.kinds.flyte import FlyteTask, field
from jobs_lint.rule import Node, Problem, Severity, plural, written
from jobs_lint.views.numbers import Number, number_at
from jobs_lint_rules._bounds import crossed_bounds
from jobs_lint_rules._tables import Check, is_empty, one_of
from jobs_lint_rules.flyte._fields import CUSTOM_FIELDS, ELASTIC_FIELDS, settings_of, unread_entries
from jobs_lint_rules.groups import FLYTE

_TORCHRUN = r"torchrun|torch\.distributed\.run"
_RESTART_POLICY = one_of("RESTART_POLICY_NEVER", "RESTART_POLICY_ON_FAILURE", "RESTART_POLICY_ALWAYS")
_CLEAN_POD_POLICY = one_of("CLEANPOD_POLICY_NONE", "CLEANPOD_POLICY_RUNNING", "CLEANPOD_POLICY_ALL")


@FLYTE.rule(Severity.ERROR)
def flyte_invalid_task(task: FlyteTask) -> Iterator[Problem]:
    """Flyte refuses a pytorch task, or makes a job that cannot run.

    Only versions 0 and 1 exist. Flyte copies an elasticConfig's bounds, backend and process count even when
    they are left out. An elastic task with no workers has no pods at all, and one with fewer than `minReplicas`
    never starts. A flag of torchrun's beats these values. flytekit takes the backend from the task's code, so an
    empty one is a warning unless the command is torchrun.
    """
    if task.version is not None and task.version not in CUSTOM_FIELDS:
        advice = "use 0, which reads `workers`" if task.custom["workers"] else "use 1"
        yield Problem(task.version_node, f"there is no taskTypeVersion {task.version}", advice)
    for replica in task.replicas:
        yield from _enum(field(settings_of(replica), "restartPolicy"), _RESTART_POLICY)
    if task.version:
        yield from _enum(field(field(task.custom, "runPolicy"), "cleanPodPolicy"), _CLEAN_POD_POLICY)
    # Beside a misspelt key, what seems to be left out is not.
    if task.elastic_config and not unread_entries(task.elastic_config, ELASTIC_FIELDS):
        yield from _no_backend(task)
        yield from _impossible_bounds(task)
        yield from _no_processes(task)
        yield from _too_few_workers(task)


def _enum(node: Node, check: Check) -> Iterator[Problem]:
    if node.string and (problem := check(node)):  # protobuf takes a value's number too
        yield problem


def _bounds(elastic: Node) -> tuple[Number | None, Number | None]:
    return number_at(field(elastic, "minReplicas"), 0), number_at(field(elastic, "maxReplicas"), 0)


def _no_backend(task: FlyteTask) -> Iterator[Problem]:
    backend, line = field(task.elastic_config, "rdzvBackend"), _command_line(task)
    if is_empty(backend) and not re.search("--rdzv[-_]backend|--standalone", line):
        message = "Flyte passes on an empty rdzvBackend, which torchrun refuses"
        severity = None if re.search(_TORCHRUN, line) else Severity.WARNING
        yield Problem(backend, message, "set it to `c10d`", severity=severity)


def _impossible_bounds(task: FlyteTask) -> Iterator[Problem]:
    if "--nnodes" in _command_line(task):
        return
    least, most = _bounds(task.elastic_config)
    for bound in (least, most):
        if bound and bound.value < 1:
            message = f"{bound.node.name} is {bound.value}, and torchrun needs at least 1 node"
            yield Problem(bound.node, message, "set it to 1 or more")
    if least and most and least.value > most.value > 0:
        yield crossed_bounds(least, most)


def _command_line(task: FlyteTask) -> str:
    container = task.node["container"]
    return " ".join(written(word).text for word in (*container["command"], *container["args"]))


def _no_processes(task: FlyteTask) -> Iterator[Problem]:
    # A flag beats the elasticConfig, and an image's entrypoint or a template may give one.
    line = _command_line(task)
    if not re.search(_TORCHRUN, line) or re.search(r"--nproc|[${]", line):
        return
    count = number_at(field(task.elastic_config, "nprocPerNode"), 0)
    if count and count.value < 1 and not task.node.get("container", "args").open:
        message = f"{count.node.name} is {count.value}, and torchrun needs at least 1 process"
        yield Problem(count.node, message, "set it to the number of processes in each pod")


def _too_few_workers(task: FlyteTask) -> Iterator[Problem]:
    if task.version not in CUSTOM_FIELDS or unread_entries(task.custom, CUSTOM_FIELDS[task.version]):
        return
    place = settings_of(field(task.custom, "workerReplicas"))["replicas"] if task.version else task.custom["workers"]
    if not (workers := number_at(place, 0)):
        return
    if workers.value < 1:
        yield Problem(place, "the elastic task has no workers, so it has no pods", "set the number of workers")
        return
    least, most = _bounds(task.elastic_config)
    if not least or (most and least.value > most.value) or "--nnodes" in _command_line(task):
        return
    if workers.value < least.value:
        message = f"minReplicas is {least.value}, so {plural(workers.value, 'worker')} would wait forever"
        yield Problem(place, message, "add workers, or lower minReplicas", {least.node: "the minimum"})
