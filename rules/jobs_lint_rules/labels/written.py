"""Labels that are written where they have no effect."""

from collections.abc import Iterator

from jobs_lint.kinds.batch import BatchJob, CronJob
from jobs_lint.kinds.trainer.jobs import TrainJob
from jobs_lint.kinds.training_operator.jobs import Replica, TrainingJob
from jobs_lint.kinds.training_operator.labels import (
    PREFIX,
    REPLICA_INDEX,
    operator_labels,
)
from jobs_lint.kubernetes.pods import ISTIO_INJECT
from jobs_lint.rule import Problem, Severity, code
from jobs_lint_rules.groups import LABELS

_QUEUE = "kueue.x-k8s.io/queue-name"


@LABELS.rule(Severity.WARNING)
def overwritten_label(replica: Replica) -> Iterator[Problem]:
    """A pod template sets a label that the operator replaces.

    The operator silently writes its own value over it, so a selector on the template's value matches nothing.
    """
    labels = replica.pod.labels
    if not any(key.startswith(PREFIX) for key in labels.fields):
        return
    for key, value in operator_labels(replica).items():
        if (
            key.startswith(PREFIX)
            and (label := labels[key])
            and (label.text != value and (value or key == REPLICA_INDEX))
        ):
            message = (
                f"the operator replaces this label's value with {code(value) if value else 'the index of each pod'}"
            )
            yield Problem(label.key, message, "remove it, or use a key of your own")


@LABELS.rule(Severity.WARNING)
def misplaced_label(job: TrainingJob | TrainJob | BatchJob) -> Iterator[Problem]:
    """A label or annotation is in a place where nothing reads it.

    Kueue takes the queue from the job's own labels, so anywhere else the job bypasses the queue. Istio takes its
    opt-out from the pod, so on the job it does nothing, and the sidecar keeps the pods from completing.
    """
    labels, annotations = job.metadata["labels"], job.metadata["annotations"]
    if labels[_QUEUE].absent and not isinstance(job, CronJob) and not job.context.wrapped:
        places = [annotations, *(one for pod in job.pods for one in (pod.labels, pod.metadata["annotations"]))]
        if queue := next((place[_QUEUE] for place in places if place[_QUEUE]), None):
            yield Problem(
                queue.key, "Kueue does not read the job's queue from here", "move it to the job's `metadata.labels`"
            )
    for choice in (labels[ISTIO_INJECT], annotations[ISTIO_INJECT]):
        if choice.text == "false" and any(pod.istio_choice.absent for pod in job.pods) and job.writes_whole_pods:
            message = "Istio reads this on pods, and the job does not pass it on"
            yield Problem(choice.key, message, "move it to the `metadata` of each pod template")
