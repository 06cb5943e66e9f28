"""What Flyte passes over in a pytorch task."""

from collections.abc import Iterator

from jobs_lint.kinds.flyte import REPLICA_FIELDS, FlyteTask, field
from jobs_lint.rule import Node, Problem, Severity, code, suggest
from jobs_lint.views.numbers import number_at
from jobs_lint_rules.flyte._fields import CUSTOM_FIELDS, ELASTIC_FIELDS, RUN_POLICY_FIELDS, settings_of, unread_entries
from jobs_lint_rules.groups import FLYTE


@FLYTE.rule(Severity.WARNING)
def flyte_ignored_field(task: FlyteTask) -> Iterator[Problem]:
    """Flyte ignores a field of a pytorch task.

    It drops unknown keys, those of the other `taskTypeVersion`, a Master count other than 1, and a replica's
    outer settings once `common` is there.
    """
    if task.version not in CUSTOM_FIELDS:
        return
    yield from _in_custom(task, task.version)
    yield from _unknown_fields(task.elastic_config, ELASTIC_FIELDS)
    if task.version == 1:
        yield from _unknown_fields(field(task.custom, "runPolicy"), RUN_POLICY_FIELDS)
    for replica in task.replicas:
        yield from _in_replica(replica)


def _in_custom(task: FlyteTask, version: int) -> Iterator[Problem]:
    of_other_version = [field(task.custom, name) for name in CUSTOM_FIELDS[1 - version]]
    for entry in unread_entries(task.custom, CUSTOM_FIELDS[version]):
        if entry not in of_other_version:
            yield _unknown_field(entry, CUSTOM_FIELDS[version])
        elif not (task.elastic_config and entry.name.startswith("master")):  # no version gives that task a Master
            message = f"Flyte ignores {code(entry.name)} with taskTypeVersion {version}"
            yield Problem(entry.key, message, _version_advice(task))


def _version_advice(task: FlyteTask) -> str:
    """A change of version alone would lose the fields that are read now."""
    if task.version == 1:
        return "remove it, and give the number of workers in `workerReplicas`"
    if task.custom["workers"].absent:
        return "set `taskTypeVersion: 1`"
    return "set `taskTypeVersion: 1`, and give the number of workers in `workerReplicas`"


def _in_replica(replica: Node) -> Iterator[Problem]:
    common = replica["common"]
    yield from _unknown_fields(replica, (*REPLICA_FIELDS, "common"))
    yield from _unknown_fields(common, REPLICA_FIELDS)
    count = number_at(settings_of(replica)["replicas"])
    if replica.name.startswith("master") and count and count.value > 1:
        yield Problem(count.node, f"Flyte always makes 1 Master, not {count.value}", "remove it")
    if not common:
        return
    for name in REPLICA_FIELDS:
        outer, inner = field(replica, name), field(common, name)
        # flytekit writes both copies, for older backends.
        if outer and outer.data() not in (inner.data(), {}):
            advice = "move it under `common`" if inner.absent else "remove it, or change the one under `common`"
            yield Problem(outer.key, f"Flyte ignores {code(outer.name)} beside `common`", advice)


def _unknown_fields(node: Node, names: tuple[str, ...]) -> list[Problem]:
    return [_unknown_field(entry, names) for entry in unread_entries(node, names)]


def _unknown_field(entry: Node, names: tuple[str, ...]) -> Problem:
    return Problem(entry.key, f"Flyte ignores the unknown field {code(entry.name)}", suggest(entry.name, names))
