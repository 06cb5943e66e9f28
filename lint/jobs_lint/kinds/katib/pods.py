"""Which of a trial's pods Katib takes for the primary ones, and what it adds to them."""

import posixpath

from jobs_lint.kinds.batch import BatchJob
from jobs_lint.kinds.jobset import JobSet
from jobs_lint.kinds.katib.experiments import Experiment
from jobs_lint.kinds.mpi import MPIJobV2
from jobs_lint.kinds.trainer.jobs import TrainJob
from jobs_lint.kinds.training_operator.jobs import Replica
from jobs_lint.kinds.training_operator.labels import REPLICA_INDEX, operator_labels
from jobs_lint.kubernetes.additions import Additions
from jobs_lint.kubernetes.workloads import PodGroup

_REPLICATED_JOB = "jobset.sigs.k8s.io/replicatedjob-name"
_FROM_A_BATCH_JOB = ("batch.kubernetes.io/", "job-name", "controller-uid")
_DEFAULT_FILE, _DEFAULT_FOLDER = "/var/log/katib/metrics.log", "/var/log/katib/tfevent/"
_SIDECARS = {
    **dict.fromkeys(("StdOut", "File"), "metrics-logger-and-collector"),
    **dict.fromkeys(("TensorFlowEvent", "PrometheusMetric"), "metrics-collector"),
}


def running_groups(experiment: Experiment) -> list[PodGroup]:
    groups = experiment.trial.groups if experiment.trial else ()
    return [group for group in groups if not group.count or group.count.value > 0]


def is_primary(group: PodGroup, experiment: Experiment) -> bool | None:
    """Whether some pod of the group has all the primary labels. None if that is unknown."""
    labels = experiment.primary_labels
    if labels is None:
        return None
    answers = [_has_label(group, key, value, experiment) for key, value in labels.items()]
    if False in answers:
        return False
    return None if None in answers else True


def _has_label(group: PodGroup, key: str, value: str, experiment: Experiment) -> bool | None:
    inherited = experiment.metadata["labels"][key]  # Katib writes these over the pod's
    if not inherited.absent:
        return inherited.text == value if inherited else None
    given = _controller_labels(group)
    if key in given:
        if key.endswith("-index") and value == "0":
            return True
        return None if given[key] is None else given[key] == value
    if label := group.pod.labels[key]:
        return label.text == value
    return None if label.unknown or _may_be_added(key, group) else False


def _controller_labels(group: PodGroup) -> dict[str, str | None]:
    """None stands for a value that varies or is unknown."""
    if isinstance(group, Replica):
        labels = operator_labels(group)
        return {key: value for key, value in labels.items() if key != REPLICA_INDEX or group.role != "Launcher"}
    if isinstance(group.resource, JobSet | TrainJob):
        role = group.role if group.resource.lists_every_group else None
        return {_REPLICATED_JOB: role or None, "batch.kubernetes.io/job-completion-index": None}
    return {}


def _may_be_added(key: str, group: PodGroup) -> bool:
    job = group.resource
    if key.startswith("katib.kubeflow.org/"):
        return True
    if isinstance(job, BatchJob) or (isinstance(job, MPIJobV2) and group.role == "Launcher"):
        return key.startswith(_FROM_A_BATCH_JOB)
    if isinstance(job, JobSet):
        return key.startswith((*_FROM_A_BATCH_JOB, "jobset.sigs.k8s.io/"))
    if isinstance(job, TrainJob):  # its runtime may add labels of any other name
        return not key.startswith("training.kubeflow.org/")
    return not isinstance(group, Replica)


def collector_additions(experiment: Experiment) -> Additions:
    """What a primary pod gets. The mounts go to the primary container."""
    kind = experiment.collector_kind or ""
    if kind not in (*_SIDECARS, "Custom"):
        return Additions()
    sidecar = _SIDECARS.get(kind) or experiment.collector.get("customCollector", "name").text
    mounts = {"metrics-volume": _metrics_folder(experiment), "suggestion-volume": _checkpoint_folder(experiment)}
    return Additions(containers=(sidecar,), mounts={name: path for name, path in mounts.items() if path})


def _metrics_folder(experiment: Experiment) -> str:
    """Empty if none is mounted, or it is unknown."""
    kind, place = experiment.collector_kind, experiment.metrics_source["fileSystemPath"]
    if kind == "StdOut":
        return posixpath.dirname(_DEFAULT_FILE)
    if kind == "PrometheusMetric" or place["path"].unknown:
        return ""
    path = place["path"].text
    if kind == "TensorFlowEvent":
        return path or _DEFAULT_FOLDER
    if kind == "File":
        path = path or _DEFAULT_FILE
    elif place["kind"].text != "File":
        return path if place["kind"] else ""
    return path and posixpath.normpath(posixpath.dirname(path))


def _checkpoint_folder(experiment: Experiment) -> str:
    settings = experiment.spec.get("algorithm", "algorithmSettings")
    return next((item["value"].text for item in settings if item["name"].text == "suggestion_trial_dir"), "")
