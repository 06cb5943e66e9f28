"""Flyte's pytorch tasks."""

from collections.abc import Iterator

from jobs_lint.kinds.flyte import REPLICA_FIELDS, FlyteTask, field
from jobs_lint.rule import Node, Problem, Severity, code, suggest
from jobs_lint.views.numbers import number_at
from jobs_lint_rules._bounds import crossed_bounds
from jobs_lint_rules._tables import is_empty, one_of
from jobs_lint_rules.groups import FLYTE

_CUSTOM_FIELDS = {
    0: ("workers", "elasticConfig"),
    1: ("workerReplicas", "masterReplicas", "runPolicy", "elasticConfig"),
}
_ELASTIC_FIELDS = ("rdzvBackend", "minReplicas", "maxReplicas", "nprocPerNode", "maxRestarts")
_RUN_POLICY_FIELDS = ("cleanPodPolicy", "ttlSecondsAfterFinished", "activeDeadlineSeconds", "backoffLimit")
_RESTART_POLICY = one_of("RESTART_POLICY_NEVER", "RESTART_POLICY_ON_FAILURE", "RESTART_POLICY_ALWAYS")
_CLEAN_POD_POLICY = one_of("CLEANPOD_POLICY_NONE", "CLEANPOD_POLICY_RUNNING", "CLEANPOD_POLICY_ALL")


def _strangers(node: Node, names: tuple[str, ...]) -> list[Node]:
    read = [field(node, name) for name in names]
    return [entry for entry in node.entries if entry and not any(entry is one for one in read)]


def _settings(replica: Node) -> Node:
    return replica["common"] if not replica["common"].absent else replica


@FLYTE.rule(Severity.WARNING)
def flyte_ignored_field(task: FlyteTask) -> Iterator[Problem]:
    """Flyte ignores a field of a pytorch task.

    It drops unknown keys, those of the other `taskTypeVersion`, a Master count other than 1, and a replica's
    outer settings once `common` is there.
    """
    if task.version not in _CUSTOM_FIELDS:
        return
    places = [(task.custom, _CUSTOM_FIELDS[task.version]), (task.elastic_config, _ELASTIC_FIELDS)]
    places += [(field(task.custom, "runPolicy"), _RUN_POLICY_FIELDS)] if task.version == 1 else []
    for replica in task.replicas:
        places += [(replica, (*REPLICA_FIELDS, "common")), (replica["common"], REPLICA_FIELDS)]
        for name in REPLICA_FIELDS if replica["common"] else ():
            # flytekit writes both copies, for older backends.
            if (outer := field(replica, name)) and outer.data() not in (field(replica["common"], name).data(), {}):
                yield Problem(outer.key, f"Flyte ignores {code(outer.name)} beside `common`", "move it under `common`")
        count = number_at(_settings(replica)["replicas"])
        if replica.name.startswith("master") and count and count.value > 1:
            yield Problem(count.node, f"Flyte always makes 1 Master, not {count.value}", "remove it")
    other_version = [field(task.custom, name) for name in _CUSTOM_FIELDS[1 - task.version]]
    for node, names in places:
        for entry in _strangers(node, names):
            if any(entry is one for one in other_version):
                if not (task.elastic_config and entry.name.startswith("master")):
                    message = f"Flyte ignores {code(entry.name)} with taskTypeVersion {task.version}"
                    yield Problem(entry.key, message, f"set `taskTypeVersion: {1 - task.version}`")
            else:
                yield Problem(
                    entry.key, f"Flyte ignores the unknown field {code(entry.name)}", suggest(entry.name, names)
                )


@FLYTE.rule(Severity.ERROR)
def flyte_invalid_task(task: FlyteTask) -> Iterator[Problem]:
    """Flyte refuses a pytorch task, or makes a job that cannot run.

    Only versions 0 and 1 exist. Flyte copies an elasticConfig's bounds and backend even when they are left
    out, and an elastic task with no workers has no pods at all.
    """
    if task.version is not None and task.version not in _CUSTOM_FIELDS:
        yield Problem(task.version_node, f"there is no taskTypeVersion {task.version}", "use 1")
    enums = [(field(_settings(replica), "restartPolicy"), _RESTART_POLICY) for replica in task.replicas]
    enums += [(field(field(task.custom, "runPolicy"), "cleanPodPolicy"), _CLEAN_POD_POLICY)] if task.version else []
    yield from filter(None, (check(node) for node, check in enums if node.string))
    if not (elastic := task.elastic_config) or _strangers(elastic, _ELASTIC_FIELDS):
        return
    if is_empty(backend := field(elastic, "rdzvBackend")):
        yield Problem(backend, "Flyte passes on an empty rdzvBackend, which torchrun refuses", "set it to `c10d`")
    least, most = (number_at(field(elastic, name), 0) for name in ("minReplicas", "maxReplicas"))
    for bound in (least, most):
        if bound and bound.value < 1:
            yield Problem(
                bound.node, f"{bound.node.name} is {bound.value}, and torchrun needs at least 1 node", "set it"
            )
    if least and most and least.value > most.value > 0:
        yield crossed_bounds(least, most)
    if task.version in _CUSTOM_FIELDS and not _strangers(task.custom, _CUSTOM_FIELDS[task.version or 0]):
        place = _settings(field(task.custom, "workerReplicas"))["replicas"] if task.version else task.custom["workers"]
        if (workers := number_at(place, 0)) and workers.value < 1:
            yield Problem(place, "the elastic task has no workers, so it has no pods", "set the number of workers")
