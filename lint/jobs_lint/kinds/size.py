"""How many pods a workload makes, and how many GPUs each holds."""

from collections.abc import Iterator

from jobs_lint.kinds.batch import BatchJob, JobSet
from jobs_lint.kinds.trainer import TrainJob
from jobs_lint.kinds.training_operator.jobs import PyTorchJob, TrainingJob
from jobs_lint.kubernetes.pods import Pod, Workload
from jobs_lint.views.numbers import Number, number_at


def pod_groups(job: Workload) -> Iterator[tuple[Number, Number]]:
    """For each group of like pods: their number at its largest, and the GPUs in one. Unknown counts are 1."""
    for pods, gpus in _groups(job):
        if gpus:
            yield pods or Number(1, gpus.node), gpus


def _groups(job: Workload) -> Iterator[tuple[Number | None, Number | None]]:
    if isinstance(job, TrainingJob):
        for replica in job.all_replicas:
            grows = isinstance(job, PyTorchJob) and job.elastic_policy["metrics"] and replica.role == "Worker"
            yield (
                job.bound("maxReplicas") if grows and isinstance(job, PyTorchJob) else replica.count,
                _gpus(replica.pod),
            )
    elif isinstance(job, BatchJob):
        yield number_at(job.job.node["parallelism"]), _gpus(job.job.pod)
    elif isinstance(job, JobSet):
        for one in job.jobs:
            jobs, pods = number_at(one.entry["replicas"], 1), number_at(one.node["parallelism"], 1)
            yield Number(jobs.value * pods.value, pods.node) if jobs and pods else None, _gpus(one.pod)
    elif isinstance(job, TrainJob):
        steps = job.runtime.trainer_jobs if job.runtime and job.container.resources.absent else []
        yield number_at(job.trainer["numNodes"]), _gpus(steps[0].pod) if steps else job.container.gpus


def _gpus(pod: Pod) -> Number | None:
    counts = [container.gpus for container in pod.containers if container.gpus and container.gpus.value]
    return Number(sum(count.value for count in counts), counts[0].node) if counts else None
