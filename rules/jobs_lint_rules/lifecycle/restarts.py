"""The job does not retry as written."""

from collections.abc import Iterator

from jobs_lint.kinds.mpi import MPIJob, MPIJobV1
from jobs_lint.kinds.training_operator.jobs import RESTART_POLICIES, Replica, TrainingJob
from jobs_lint.rule import Move, Problem, Remove, Severity, code, unsafe_fix
from jobs_lint.views.numbers import number_at
from jobs_lint_rules.groups import LIFECYCLE


@LIFECYCLE.rule(Severity.WARNING)
def ignored_restart_policy(replica: Replica) -> Iterator[Problem]:
    """A restart policy is not the one that takes effect.

    The operator replaces the template's `restartPolicy` with the replica's, or with its default. The fix moves
    the template's up to the replica if that has none, which changes whether pods are retried, and otherwise
    removes it. Both are unsafe. A v1 MPIJob treats `ExitCode` as `Never`.
    """
    own, inner, effective = replica.node["restartPolicy"], replica.pod.spec["restartPolicy"], replica.restart_policy
    if inner.text and effective in RESTART_POLICIES and inner.text != effective.replace("ExitCode", "Never"):
        is_movable = own.absent and inner.text in ("Never", "OnFailure")
        fix = unsafe_fix(Move(inner, replica.node, ("restartPolicy",)) if is_movable else Remove(inner))
        message = f"the operator replaces this with the replica's {'' if own else 'default '}policy, {code(effective)}"
        related = {own: "this one applies"} if own else {}
        yield Problem(inner, message, "set restartPolicy on the replica, beside `template`", related, fix=fix)
    if own.text == "ExitCode" and isinstance(replica.job, MPIJobV1):
        yield Problem(
            own, "an MPIJob treats `ExitCode` as `Never`, so nothing is retried", "use `OnFailure` or `Never`"
        )


@LIFECYCLE.rule(Severity.WARNING)
def ineffective_backoff_limit(job: TrainingJob) -> Iterator[Problem]:
    """`backoffLimit` does not limit anything.

    It counts restarts of containers. With `restartPolicy: ExitCode` the operator makes a new pod instead, so
    the count stays at 0 and the retries never end. With `Never` on every role there are no retries to count.
    """
    limit = number_at(job.run_policy["backoffLimit"])
    if not limit or limit.value <= 0 or isinstance(job, MPIJob):
        return
    if recreated := next((replica for replica in job.all_replicas if replica.restart_policy == "ExitCode"), None):
        message = f"backoffLimit {limit.value} does not count the pods that `ExitCode` recreates"
        related = {recreated.node["restartPolicy"]: "set here"}
        yield Problem(limit.node, message, "use `restartPolicy: OnFailure`", related)
    elif job.lists_every_group and {replica.restart_policy for replica in job.all_replicas} == {"Never"}:
        message = (
            f"backoffLimit {limit.value} allows retries, but with restartPolicy `Never` the first failure is final"
        )
        yield Problem(limit.node, message, "use `restartPolicy: OnFailure`, or remove it")
