"""The validation in Kubeflow Trainer's webhooks."""

from collections.abc import Iterator

from jobs_lint.kinds.trainer.jobs import TrainJob
from jobs_lint.kinds.trainer.runtimes import STEP_CONTAINERS, Runtime
from jobs_lint.rule import Problem, Severity, code
from jobs_lint.views.numbers import number_at
from jobs_lint_rules.groups import ADMISSION

# For each framework: the first release that checks, and the variables that it keeps for itself.
_RESERVED = {
    "torch": ((2, 0), ("PET_NNODES", "PET_NPROC_PER_NODE", "PET_NODE_RANK", "PET_MASTER_ADDR", "PET_MASTER_PORT")),
    "xgboost": ((2, 2), ("DMLC_TRACKER_URI", "DMLC_TRACKER_PORT", "DMLC_TASK_ID", "DMLC_NUM_WORKER")),
    "mpi": (
        (2, 3),
        (
            "OMPI_MCA_orte_default_hostfile",
            "OMPI_MCA_plm_rsh_args",
            "OMPI_MCA_orte_keep_fqdn_hostnames",
            "OMPI_MCA_orte_set_default_slots",
        ),
    ),
}


@ADMISSION.rule(Severity.ERROR)
def reserved_env(job: TrainJob) -> Iterator[Problem]:
    """A TrainJob sets a variable that its runtime's framework reserves.

    Trainer sets `PET_NNODES` and its kin from `numNodes` and `numProcPerNode`, and refuses a job that sets them
    too. The runtime must be in the repository for this to be known.
    """
    for name in (item["name"] for item in job.trainer["env"]):
        framework = _framework_reserving(name.text, job)
        if framework and job.runtime and (policy := job.runtime.policy[framework]):
            message = f"{code(name.text)} is reserved by the {framework} runtime"
            yield Problem(name, message, "remove it; use `numNodes` and `numProcPerNode`", {policy: "the framework"})


def _framework_reserving(name: str, job: TrainJob) -> str | None:
    release = job.targets.trainer
    framework = next((one for one, (since, names) in _RESERVED.items() if name in names and release >= since), None)
    if framework == "torch" and release < (2, 2) and not job.trainer["numProcPerNode"]:
        return None  # the webhook skips the check then
    return framework


@ADMISSION.rule(Severity.ERROR)
def invalid_runtime(runtime: Runtime) -> Iterator[Problem]:
    """A runtime's trainer or initializer job is not laid out as Trainer needs.

    A job with the `trainjob-ancestor-step` label has exactly one replica and, from Trainer 2.1, a container
    named for its step: `node`, `dataset-initializer` or `model-initializer`.
    """
    release = runtime.targets.trainer
    for job in runtime.jobs:
        step, replicas = job.ancestor.text, number_at(job.entry["replicas"])
        is_single = step in STEP_CONTAINERS or (release == (2, 0) and job.name.text == "launcher")
        if is_single and replicas and replicas.value != 1:
            message = f"job {code(job.name.text)} must have 1 replica, not {replicas.value}"
            yield Problem(replicas.node, message, "set `replicas: 1`; `numNodes` gives the number of pods")
        needed = STEP_CONTAINERS.get(step)
        if needed and release >= (2, 1) and job.pod.lists_every_container and not job.pod.container(needed):
            place = job.pod.containers[0].name if job.pod.containers else job.ancestor
            message = f"the {step} job needs a container called {code(needed)}"
            advice = f"rename its container to {code(needed)}" if job.pod.containers else "add one"
            yield Problem(place, message, advice, {job.ancestor: "the step"})
