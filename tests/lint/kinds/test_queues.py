"""What each kind says of its queue, and how Kueue counts its pods."""

import pytest

from jobs_lint.kubernetes.workloads import QUEUE_LABEL
from tests.lint.kinds.support import view
from tests.rules.cases import as_yaml
from tests.rules.manifests import UNKNOWN, batch_job, cron_job, jobset, mpi_v2, named, pytorch, replica, step, train_job
from tests.rules.volcano_jobs import task, volcano

LABELS = {QUEUE_LABEL: "research"}
GANG = {"schedulingPolicy": {"queue": "gang"}}


def scheduled(metadata):
    item = cron_job()
    item["spec"]["jobTemplate"]["metadata"] = metadata
    return item


def partial(least, **spec):
    return named(batch_job(spec), annotations={"kueue.x-k8s.io/job-min-parallelism": least})


@pytest.mark.parametrize(
    ("item", "expected"),
    [
        (named(batch_job(), labels=LABELS), "research"),
        (named(train_job(), labels=LABELS), "research"),
        (scheduled({"labels": LABELS}), "research"),
        (named(cron_job(), labels=LABELS), None),
        (pytorch(Worker=1), None),
        (pytorch(Worker=1, runPolicy=GANG), "gang"),
        (named(pytorch(Worker=1, runPolicy=GANG), labels=LABELS), "research"),
        (volcano(task(), queue="gang"), "gang"),
        (named(volcano(task()), labels=LABELS), None),
    ],
)
def test_queue_is_named_where_the_kind_reads_it(item, expected):
    queue = view(as_yaml(item)).queue
    assert (queue.string, queue.absent) == (expected, expected is None)


@pytest.mark.parametrize(
    ("item", "expected"),
    [
        (batch_job({"parallelism": 8, "completions": 3}), [(3, "completions")]),
        (partial("2", parallelism=8), [(2, "kueue.x-k8s.io/job-min-parallelism")]),
        (partial("4", parallelism=8, completions=3), [(3, "completions")]),
        (partial(UNKNOWN, parallelism=8), [None]),
        (jobset(step(replicas=4, spec={"parallelism": 2})), [(8, "replicas")]),
        (jobset(step(replicas=2, spec={"parallelism": 4})), [(8, "parallelism")]),
        (pytorch(Worker=4, elasticPolicy={"minReplicas": 1, "maxReplicas": 8}), [(4, "replicas")]),
        (pytorch(Master=1, roles={"worker": 4}), [(1, "replicas")]),
        (mpi_v2(Launcher=1, Worker=replica(None)), [(1, "replicas"), (1, "replicas")]),
    ],
)
def test_pods_are_counted_as_kueue_counts_them(item, expected):
    counts = [pod_set.size for pod_set in view(as_yaml(item)).pod_sets]
    assert [count and (count.value, count.node.name) for count in counts] == expected
