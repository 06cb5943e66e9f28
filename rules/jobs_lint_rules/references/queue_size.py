"""Jobs that are too large for a Kueue queue in the repository."""

from collections.abc import Iterator

from jobs_lint.kinds.platform import CLUSTER_QUEUE, LOCAL_QUEUE
from jobs_lint.kubernetes.references import Reference
from jobs_lint.kubernetes.workloads import Workload
from jobs_lint.rule import Problem, Severity
from jobs_lint.scheduling.kueue.assignment import excesses
from jobs_lint.scheduling.kueue.needs import likely_defaults, needs_of
from jobs_lint.scheduling.kueue.queues import ClusterQueue
from jobs_lint.scheduling.kueue.routes import Route
from jobs_lint_rules._queues import over_quota, with_queue
from jobs_lint_rules._references import definition_where
from jobs_lint_rules.groups import REFERENCES


@REFERENCES.rule(Severity.WARNING)
def larger_than_queue(job: Workload) -> Iterator[Problem]:
    """A job asks for more than the repository's ClusterQueue can ever give.

    Kueue admits all of a job's pods or none, so it waits for ever. A cohort may have members elsewhere, so only a
    `borrowingLimit` bounds a queue that is in one. Where the queue has several definitions, the job must fit none.
    With a cluster file that lists ClusterQueues, `exceeds-queue-quota` takes over.
    """
    if not job.kueue_queue.text or job.neighbours.lists(CLUSTER_QUEUE):
        return
    if definition_where(Reference(job, LOCAL_QUEUE, job.kueue_queue), lambda queue: True):
        yield from with_queue(job, _excesses)


def _excesses(route: Route, queue: ClusterQueue) -> Iterator[Problem]:
    return (over_quota(excess, queue) for excess in excesses(queue, needs_of(route, likely_defaults(route))))
