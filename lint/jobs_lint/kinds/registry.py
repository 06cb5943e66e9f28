"""Facts about the job kinds and their API versions."""

from typing import NamedTuple

from jobs_lint.targets import KUBERNETES, OPERATOR, Release

KUBEFLOW, KUBEFLOW_V1, MPI_V2 = "kubeflow.org", "kubeflow.org/v1", "kubeflow.org/v2beta1"
TRAINER_V1 = "trainer.kubeflow.org/v1alpha1"
JOBSET_V1 = "jobset.x-k8s.io/v1alpha2"
RESTART_POLICIES = ("Always", "OnFailure", "Never", "ExitCode")
RUNTIME_KINDS = ("ClusterTrainingRuntime", "TrainingRuntime")


class JobKind(NamedTuple):
    replica_map: str
    roles: tuple[str, ...]
    container: str  # the name that the training container must have, if any
    restart_policy: str
    deciders: tuple[str, ...]  # the first of these that exists decides when the job has succeeded
    variables: tuple[str, ...] = ()  # always set by the operator
    scales_from: Release | None = None  # the first release with a scale subresource
    any_role_case: bool = False


JOB_KINDS = {
    "PyTorchJob": JobKind(
        "pytorchReplicaSpecs", ("Master", "Worker"), "pytorch", "OnFailure", ("Master", "Worker"), scales_from=(1, 4)
    ),
    "TFJob": JobKind(
        "tfReplicaSpecs",
        ("Chief", "Master", "PS", "Worker", "Evaluator"),
        "tensorflow",
        "Never",
        ("Chief", "Master", "Worker"),
        any_role_case=True,
    ),
    "XGBoostJob": JobKind(
        "xgbReplicaSpecs",
        ("Master", "Worker"),
        "xgboost",
        "Never",
        ("Master",),
        ("MASTER_ADDR", "MASTER_PORT", "WORLD_SIZE", "RANK"),
    ),
    "PaddleJob": JobKind(
        "paddleReplicaSpecs",
        ("Master", "Worker"),
        "paddle",
        "OnFailure",
        ("Master", "Worker"),
        ("PADDLE_MASTER", "PADDLE_NNODES", "PADDLE_JOB_ID"),
        scales_from=(1, 6),
    ),
    "JAXJob": JobKind(
        "jaxReplicaSpecs",
        ("Worker",),
        "jax",
        "Never",
        ("Worker",),
        ("COORDINATOR_ADDRESS", "COORDINATOR_PORT", "NUM_PROCESSES", "PROCESS_ID"),
        scales_from=(1, 9),
    ),
    "MXJob": JobKind(
        "mxReplicaSpecs",
        ("Scheduler", "Server", "Worker", "TunerTracker", "TunerServer", "Tuner"),
        "mxnet",
        "Never",
        (),
        any_role_case=True,
    ),
    "MPIJob": JobKind("mpiReplicaSpecs", ("Launcher", "Worker"), "", "Never", ("Launcher",)),
}


class Served(NamedTuple):
    """The releases of a target that serve a kind at an API version."""

    target: str = ""
    first: Release = (0,)
    last: Release = (99,)


_ALWAYS = Served()
# Newest version first.
API_VERSIONS: dict[str, dict[str, Served]] = {
    **{kind: {KUBEFLOW_V1: _ALWAYS} for kind in ("PyTorchJob", "TFJob", "XGBoostJob")},
    "PaddleJob": {KUBEFLOW_V1: Served(OPERATOR, first=(1, 6))},
    "JAXJob": {KUBEFLOW_V1: Served(OPERATOR, first=(1, 9))},
    "MXJob": {KUBEFLOW_V1: Served(OPERATOR, last=(1, 8))},
    "MPIJob": {MPI_V2: _ALWAYS, KUBEFLOW_V1: Served(OPERATOR, first=(1, 4))},
    **{kind: {TRAINER_V1: _ALWAYS} for kind in ("TrainJob", *RUNTIME_KINDS)},
    "JobSet": {JOBSET_V1: _ALWAYS},
    "Job": {"batch/v1": _ALWAYS},
    "CronJob": {"batch/v1": Served(KUBERNETES, first=(1, 21)), "batch/v1beta1": Served(KUBERNETES, last=(1, 24))},
    "HorizontalPodAutoscaler": {
        "autoscaling/v2": Served(KUBERNETES, first=(1, 23)),
        "autoscaling/v2beta2": Served(KUBERNETES, last=(1, 25)),
        "autoscaling/v2beta1": Served(KUBERNETES, last=(1, 24)),
        "autoscaling/v1": _ALWAYS,
    },
}
# Versions that existed once and that no target serves.
RETIRED_VERSIONS = {
    "TFJob": ("v1alpha1", "v1alpha2", "v1beta1", "v1beta2"),
    "PyTorchJob": ("v1alpha1", "v1alpha2", "v1beta1", "v1beta2"),
    "MPIJob": ("v1alpha1", "v1alpha2"),
    "MXJob": ("v1alpha1", "v1beta1"),
    "XGBoostJob": ("v1alpha1",),
    "JobSet": ("v1alpha1",),
    "CronJob": ("v2alpha1",),
    **dict.fromkeys(("TrainJob", *RUNTIME_KINDS), ("v2alpha1",)),
}


def group_of(api_version: str) -> str:
    return api_version.rpartition("/")[0]
