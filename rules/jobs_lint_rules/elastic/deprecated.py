"""Fields and runtimes that are on their way out."""

from collections.abc import Iterator

from jobs_lint.kinds.flyte import REPLICA_FIELDS, FlyteTask, field
from jobs_lint.kinds.trainer.jobs import TrainJob
from jobs_lint.kinds.trainer.runtimes import Runtime
from jobs_lint.kinds.training_operator.pytorch import PyTorchJob
from jobs_lint.rule import OPERATOR, Problem, Put, Remove, Severity, code, safe_fix, unsafe_fix
from jobs_lint_rules.groups import ELASTIC


@ELASTIC.rule(Severity.WARNING)
def deprecated_field(job: PyTorchJob) -> Iterator[Problem]:
    """A field or a runtime is deprecated.

    `elasticPolicy.nProcPerNode` gave way to `spec.nprocPerNode`, which is a string. The fix moves it. That is
    unsafe in a job with a Master, where the operator multiplies `WORLD_SIZE` by the new field and not by the old.
    On training-operator 1.7 such a job gets no pods, which is an error.
    Flyte's replica settings moved under `common`. Trainer marks a runtime that it will remove with a label.
    """
    old = job.elastic_policy["nProcPerNode"]
    if not old or job.release < (1, 7):
        return
    message, advice = "elasticPolicy.nProcPerNode is deprecated", f'set `spec.nprocPerNode: "{old.text}"`'
    edits = Remove(old), Put(job.spec, ("nprocPerNode",), old.text)
    if job.release == (1, 7) and "Master" not in job.replicas:
        advice = f"upgrade the operator to 1.8 and then {advice}: 1.7 passes that on only in a job with a Master"
        yield Problem(old.key, message, advice)
    elif job.release == (1, 7):
        advice += "; with a Master, that also multiplies WORLD_SIZE"
        message = "training-operator 1.7 panics on elasticPolicy.nProcPerNode in a job with a Master"
        yield Problem(old.key, message, advice, severity=Severity.ERROR, fix=unsafe_fix(*edits), target=OPERATOR)
    elif job.lacks("Master"):
        yield Problem(old.key, message, advice, fix=safe_fix(*edits))
    else:
        yield Problem(
            old.key, message, f"{advice}; with a Master, that also multiplies WORLD_SIZE", fix=unsafe_fix(*edits)
        )


@deprecated_field.also
def _in_flyte_task(task: FlyteTask) -> Iterator[Problem]:
    for replica in task.replicas:
        outer = [field(replica, name) for name in REPLICA_FIELDS]
        if replica["common"].absent and (first := next(filter(None, outer), None)):
            yield Problem(first.key, f"{replica.name}.{first.name} is deprecated", "move the settings under `common`")


@deprecated_field.also
def _deprecated_runtime(item: Runtime | TrainJob) -> Iterator[Problem]:
    runtime = item if isinstance(item, Runtime) else item.runtime
    if runtime and (label := runtime.deprecation):
        message = f"runtime {code(runtime.display_name)} is marked as deprecated"
        if runtime is item:
            yield Problem(label, message, "move its jobs to a supported runtime")
        else:
            yield Problem(item.anchor, message, "use a supported runtime", {label: "marked here"})
