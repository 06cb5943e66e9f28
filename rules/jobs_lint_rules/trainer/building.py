"""A TrainJob is admitted, and Trainer's controller cannot make a JobSet of it."""

from collections.abc import Iterator

from jobs_lint.kinds.trainer.jobs import TrainJob
from jobs_lint.kinds.trainer.runtimes import Runtime
from jobs_lint.rule import Problem, Severity
from jobs_lint_rules.groups import TRAINER


@TRAINER.rule(Severity.ERROR)
def train_job_never_starts(job: TrainJob) -> Iterator[Problem]:
    """A TrainJob is admitted, and Trainer's controller fails on it each time it tries.

    It gets no pods. The Flux plugin needs `trainer.numNodes`, even if the runtime has a default, and the MPI plugin
    needs an implementation. Trainer loses a `fileKeyRef` when it copies a variable, and the Job is then refused.
    """
    nodes = job.trainer["numNodes"]
    if nodes.absent and job.runtime and (flux := job.runtime.policy["flux"]):
        message = "Trainer's controller crashes on a Flux job with no `trainer.numNodes`"
        yield Problem(nodes, message, "add `trainer.numNodes`", {flux: "the framework"})
    if (nodes.integer or 0) < 0 and not job.plan:  # with a runtime, the Job's own check says so
        message = f"numNodes is {nodes.integer}, so the Job is refused"
        yield Problem(nodes, message, "use 1 or more", severity=Severity.WARNING)
    for variable in job.variables:
        if (source := variable.get("valueFrom", "fileKeyRef")) and len(variable["valueFrom"].fields) == 1:
            message = "Trainer does not copy `fileKeyRef`, so the variable has no source and its Job is refused"
            yield Problem(source, message, "set the variable in the runtime")


@train_job_never_starts.also
def _with_this_runtime(runtime: Runtime) -> Iterator[Problem]:
    implementation, launcher = runtime.policy.get("mpi", "mpiImplementation"), runtime.job("launcher")
    if implementation.value == "" and launcher and launcher.pod.container("node"):
        message = "mpiImplementation is empty, so Trainer cannot build this runtime's TrainJobs"
        yield Problem(implementation, message, "use `OpenMPI`, or remove the field")
