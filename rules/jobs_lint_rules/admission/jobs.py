"""The validation in the training operator and the MPI operator."""

from collections.abc import Iterator

from jobs_lint.kinds.mpi import MPIJobV1, MPIJobV2
from jobs_lint.kinds.trainer.jobs import TrainJob
from jobs_lint.kinds.trainer.runtimes import Runtime
from jobs_lint.kinds.training_operator.frameworks import JAXJob, TFJob
from jobs_lint.kinds.training_operator.jobs import OperatorJob, Replica, TrainingJob
from jobs_lint.kinds.training_operator.pytorch import PyTorchJob
from jobs_lint.kubernetes.names import is_service_name, is_subdomain
from jobs_lint.kubernetes.pods import Container
from jobs_lint.rule import OPERATOR, Problem, Rename, Severity, code, listing, safe_fix, suggest
from jobs_lint_rules._tables import Table, at_least, is_empty, one_of
from jobs_lint_rules.groups import ADMISSION

_MULTIKUEUE = "kueue.x-k8s.io/multikueue"
_MPI_V2_SPEC = Table(
    "mpi-operator/MPIJobSpec",
    {
        "slotsPerWorker": at_least(0),
        "runPolicy.cleanPodPolicy": one_of("None", "Running", "All", even_empty=True),
        "runPolicy.ttlSecondsAfterFinished|activeDeadlineSeconds|backoffLimit": at_least(0),
        "runPolicy.managedBy": one_of("kubeflow.org/mpi-operator", _MULTIKUEUE),
    },
)
_MANAGED_BY = one_of("kubeflow.org/training-operator", _MULTIKUEUE, even_empty=True)
_MPI_V2_RESTART = one_of("Never", "OnFailure")


@ADMISSION.rule(Severity.ERROR)
def invalid_job_name(job: TrainingJob | TrainJob) -> Iterator[Problem]:
    """A job's name cannot be the start of a host name.

    The name goes into the names of Services, so it must begin with a letter and have no dots and at most 63
    characters. The training operator checks this from 1.6.
    """
    name = job.name.text
    if isinstance(job, TrainingJob) and not job.validates_names:
        return
    if is_subdomain(name) and not is_service_name(name):
        fault = (
            f"has {len(name)} characters" if len(name) > 63 else "has a dot" if "." in name else "begins with a digit"
        )
        advice = "use at most 63 lower-case letters, digits and `-`, beginning with a letter"
        yield Problem(job.name, f"the name {code(name)} {fault}, so the operator refuses the job", advice)


@ADMISSION.rule(Severity.ERROR)
def missing_default_container(replica: Replica) -> Iterator[Problem]:
    """A replica has no container with the name that the operator looks for.

    A PyTorchJob needs one called `pytorch`, a TFJob `tensorflow`, and likewise `xgboost`, `paddle`, `jax` and
    `mxnet`. An MPIJob takes any name, but needs a container.
    """
    pod, name, kind = replica.pod, replica.job.container_name, replica.job.kind
    if is_empty(listed := pod.spec["containers"]):
        advice = f"add one{name and f' called {code(name)}'} under `template.spec.containers`"
        yield Problem(listed, f"replica {code(replica.role)} has no containers", advice)
    elif name and not replica.main_container and pod.lists_every_container and pod.containers[0].name.text:
        first = pod.containers[0].name
        message = f"{code(replica.role)} has no container called {code(name)}, which every {kind} needs"
        yield Problem(first, message, f"rename the training container to {code(name)}")


@ADMISSION.rule(Severity.ERROR)
def missing_image(container: Container) -> Iterator[Problem]:
    """A container has no image.

    The job is refused, or is stored and never gets a pod. A runtime may leave the image to its TrainJob.
    """
    if not container.image.text and not container.pod.partial and is_empty(container.image):
        yield Problem(container.image, "the container has no image", "add `image`")


@missing_image.also
def _neither_has_an_image(job: TrainJob) -> Iterator[Problem]:
    runtime: Runtime | None = job.runtime if job.trainer["image"].absent else None
    for step in runtime.trainer_jobs if runtime else ():
        if (base := step.pod.container("node")) and is_empty(base.image):
            message = "neither this TrainJob nor its runtime gives an image"
            yield Problem(job.trainer["image"], message, "add `trainer.image`", {base.name: "the runtime's container"})


@ADMISSION.rule(Severity.ERROR)
def unknown_replica_type(replica: Replica) -> Iterator[Problem]:
    """A replica's key is not a role of this kind.

    Roles are case-sensitive from training-operator 1.6, except in a TFJob and an MXJob. The fix corrects the
    letter case.
    """
    job, written = replica.job, replica.node.name
    if written in job.roles or job.any_role_case:
        return
    if replica.role not in job.roles:
        # The MPI operator ignores a role that it does not know.
        severity = Severity.WARNING if isinstance(job, MPIJobV2) and "Launcher" in job.replicas else None
        advice = suggest(written, job.roles)
        yield Problem(replica.key, f"{job.kind} has no role {code(written)}", advice, severity=severity)
    elif job.validates_role_case:
        fix = safe_fix(Rename(replica.node, replica.role))
        yield Problem(replica.key, f"the role {code(written)} is spelt {code(replica.role)}", "rename it", fix=fix)


@ADMISSION.rule(Severity.ERROR)
def missing_replica(job: TrainingJob) -> Iterator[Problem]:
    """A job lacks a replica that it must have.

    An MPIJob needs a Launcher, an XGBoostJob a Master, and an elastic PyTorchJob a Worker. On
    training-operator 1.3 every PyTorchJob needs a Master.
    """
    role = job.required_role
    if job.spec.absent:
        yield Problem(job.spec, f"the {job.kind} has no replicas", f"add `spec.{job.replica_key}`")
    elif role and job.lacks(role):
        yield Problem(job.replica_map, f"the {job.kind} has no {role}", f"add a {code(role)} replica")
    elif isinstance(job, PyTorchJob) and (policy := job.elastic_policy) and job.lacks("Worker"):
        # Before 1.9 there is no check, and the controller panics unless it needs nothing from the Worker.
        if job.release >= (1, 9) or policy["rdzvPort"].absent or not (policy["minReplicas"] or policy["maxReplicas"]):
            yield Problem(policy, "an elastic job needs a Worker replica", "make the replicas `Worker`")


@ADMISSION.rule(Severity.ERROR)
def invalid_replica_count(replica: Replica) -> Iterator[Problem]:
    """A role has a number of replicas that the operator does not allow.

    There is exactly one Master or Launcher, and from training-operator 1.8 a Master must say so. A PyTorchJob
    (from 1.9) and a v2beta1 MPIJob refuse a Worker with no replicas.
    """
    job, count, role = replica.job, replica.count, replica.role
    if not count or count.value < 0 or replica.node.absent:
        return
    if role in job.single_roles:
        if count.value != 1:
            yield Problem(count.node, f"there must be exactly 1 {role}, not {count.value}", "set `replicas: 1`")
        elif count.node.absent and role == "Master" and job.release >= (1, 8):
            yield Problem(
                count.node, "the webhook refuses a Master with no `replicas`", "add `replicas: 1`", target=OPERATOR
            )
    elif role == "Worker" and count.value == 0 and job.needs_worker_pods:
        yield Problem(
            count.node, "Worker has 0 replicas, which is refused", "set `replicas` to 1 or more, or remove Worker"
        )


@ADMISSION.rule(Severity.ERROR, supersedes=("deprecated-field",))
def conflicting_fields(job: PyTorchJob) -> Iterator[Problem]:
    """Two fields exclude each other.

    A PyTorchJob cannot have both `nprocPerNode` and `elasticPolicy.nProcPerNode`, and a TFJob cannot have both
    a Chief and a Master.
    """
    if (old := job.elastic_policy["nProcPerNode"]) and (new := job.spec["nprocPerNode"]):
        message = "`nProcPerNode` and `spec.nprocPerNode` are both set"
        yield Problem(old.key, message, "remove this one", {new.key: "also set"})


@conflicting_fields.also
def _chief_and_master(job: TFJob) -> Iterator[Problem]:
    if "Chief" in job.replicas and "Master" in job.replicas:
        chief, master = job.replicas["Chief"], job.replicas["Master"]
        message = f"a TFJob cannot have both {listing(('Chief', 'Master'), 'and')}"
        yield Problem(master.key, message, "keep `Chief`", {chief.key: "also here"})


@ADMISSION.rule(Severity.ERROR)
def invalid_run_policy(job: OperatorJob) -> Iterator[Problem]:
    """The operator refuses a run policy or a restart policy.

    `managedBy` names the operator or MultiKueue. A v2beta1 MPIJob also refuses negative numbers, an unknown
    `cleanPodPolicy`, and any restart policy but `Never` and `OnFailure`.
    """
    manager = job.run_policy["managedBy"]
    if manager and not isinstance(job, JAXJob) and (problem := _MANAGED_BY(manager)):
        # A v1 MPIJob is not refused, but silently left to a controller of that name.
        yield problem._replace(severity=Severity.WARNING if isinstance(job, MPIJobV1) else None)


@invalid_run_policy.also
def _for_the_mpi_operator(job: MPIJobV2) -> Iterator[Problem]:
    yield from _MPI_V2_SPEC.problems(job.spec)
    for replica in job.all_replicas:
        if problem := _MPI_V2_RESTART(replica.node["restartPolicy"]):
            yield problem
