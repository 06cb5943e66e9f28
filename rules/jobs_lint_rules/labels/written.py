"""Labels that are written where they have no effect."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from jobs_lint.kinds.batch import BatchJob, CronJob
from jobs_lint.kinds.trainer.jobs import TrainJob
from jobs_lint.kinds.training_operator.jobs import Replica, TrainingJob
from jobs_lint.kinds.training_operator.labels import (
    PREFIX,
    REPLICA_INDEX,
    operator_labels,
)
from jobs_lint.kubernetes.pods import ISTIO_INJECT
from jobs_lint.kubernetes.workloads import Workload
from jobs_lint.rule import Node, Problem, Severity, code
from jobs_lint_rules.groups import LABELS

if TYPE_CHECKING:
    from jobs_lint.kinds.ray.groups import RayGroup

_QUEUE = "kueue.x-k8s.io/queue-name"


@LABELS.rule(Severity.WARNING)
def overwritten_label(replica: Replica) -> Iterator[Problem]:
    """A pod template sets a label that the operator replaces.

    The operator silently writes its own value over it, so a selector on the template's value matches nothing.
    """
    labels = [label for label in replica.pod.labels.entries if label and label.name.startswith(PREFIX)]
    for label in labels:
        given = operator_labels(replica)
        if label.name == REPLICA_INDEX and label.name in given:
            replacement = "the index of each pod"
        elif (value := given.get(label.name)) and value != label.text:
            replacement = code(value)
        else:
            continue
        message = f"the operator replaces this label's value with {replacement}"
        yield Problem(label.key, message, "remove it, or use a key of your own")


@overwritten_label.also
def _by_kuberay(group: "RayGroup") -> Iterator[Problem]:
    for label in filter(None, group.template.labels.entries):
        if (given := group.pod.labels[label.name]) and given.text != label.text:
            message = f"the operator replaces this label's value with {code(given.text)}"
            yield Problem(label.key, message, "remove it, or use a key of your own")


@LABELS.rule(Severity.WARNING)
def misplaced_label(job: TrainingJob | TrainJob | BatchJob) -> Iterator[Problem]:
    """A label or annotation is in a place where nothing reads it.

    Kueue takes the queue from the job's own labels, so anywhere else the job bypasses the queue. Istio takes its
    opt-out from the pod, so on the job it does nothing, and the sidecar keeps the pods from completing.
    """
    if queue := _stray_queue(job):
        message = "Kueue does not read the job's queue from here"
        yield Problem(queue.key, message, "move it to the job's `metadata.labels`")
    for choice in (job.metadata.get(place, ISTIO_INJECT) for place in ("labels", "annotations")):
        if choice.text == "false" and job.writes_whole_pods and any(pod.istio_choice.absent for pod in job.pods):
            message = "Istio reads this on pods, and the job does not pass it on"
            yield Problem(choice.key, message, "move it to the `metadata` of each pod template")


def _stray_queue(job: Workload) -> Node | None:
    # A CronJob or a wrapper may give the queue to the job that it makes.
    if not job.metadata.get("labels", _QUEUE).absent or isinstance(job, CronJob) or job.context.wrapped:
        return None
    places = [job.metadata["annotations"]]
    for pod in job.pods:
        places += [pod.labels, pod.metadata["annotations"]]
    return next((place[_QUEUE] for place in places if place[_QUEUE]), None)
