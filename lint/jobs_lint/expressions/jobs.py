"""The variable `job`, which is the same for every kind."""

from functools import lru_cache

from jobs_lint.expressions.values import UNKNOWN, Items, Placed, Record, Summary, Value, placed, record_of, scalar
from jobs_lint.kubernetes.pods import is_gpu
from jobs_lint.kubernetes.quantities import UNIT
from jobs_lint.kubernetes.workloads import PodGroup, Workload
from jobs_lint.scheduling.defaults import defaults_for
from jobs_lint.scheduling.demands import demand_before_overhead
from jobs_lint.syntax.nodes import Node
from jobs_lint.views.numbers import Number, number_at

JOB_FIELDS = ("kind", "name", "namespace", "labels", "queue", "podCount", "gpus", "deadlineSeconds", "groups")
GROUP_FIELDS = ("role", "count", "gpus", "cpu", "memory", "cpuPerGpu", "memoryPerGpu", "resources", "images", "pod")
_LONGEST_RUN = "kueue.x-k8s.io/max-exec-time-seconds"

Fields = dict[str, Placed]


@lru_cache(maxsize=1)  # each policy asks in turn
def variables_for(job: Workload) -> dict[str, Value]:
    return {"object": record_of(job.node), "job": _job(job)}


def _job(job: Workload) -> Summary:
    groups = [_group(job, group) for group in job.groups]
    # Where the rest is in an object that is not seen, the job is judged by what it says itself.
    is_open = not job.lists_every_group and job.writes_whole_pods
    summaries = [Placed(Summary(fields, job.spec), fields["role"].place) for fields in groups]
    fields = {
        "kind": Placed(scalar(job.kind), job.node["kind"]),
        "name": _text(job.name),
        "namespace": _text(job.namespace),
        "labels": Placed(record_of(job.metadata["labels"]), job.metadata["labels"]),
        "queue": _text(job.queue if job.kueue_queue.absent else job.kueue_queue),
        "podCount": _total([(one["count"], Placed(scalar(1), job.spec)) for one in groups], job.spec, is_open=is_open),
        "gpus": _total([(one["count"], one["gpus"]) for one in groups], job.spec, is_open=is_open),
        "deadlineSeconds": _deadline(job),
        "groups": Placed(Items(summaries, is_open=is_open), job.spec),
    }
    return Summary(fields, job.node)


def _group(job: Workload, group: PodGroup) -> Fields:
    pod, count = group.pod, group.largest_count
    resources, lacking = _resources(job, group)
    gpus = [amount for name, amount in resources.items() if is_gpu(name)]
    cpu, memory = resources.get("cpu", lacking), resources.get("memory", lacking)
    gpu_count = next((one for one in gpus if one.value is UNKNOWN or one.value), gpus[0] if gpus else lacking)
    lists = (pod.spec["initContainers"], pod.spec["containers"])
    images = (placed(one.image) if one.image else Placed(UNKNOWN, one.node) for one in pod.all_containers)
    return {
        "role": Placed(scalar(group.role), group.node),
        "count": _number(count, group.node),
        "gpus": gpu_count._replace(value=_whole(gpu_count.value)),
        "cpu": cpu,
        "memory": memory,
        "cpuPerGpu": _per(cpu, gpu_count),
        "memoryPerGpu": _per(memory, gpu_count),
        "resources": Placed(Record(resources, lacking.place, is_open=lacking.value is UNKNOWN), lacking.place),
        "images": Placed(Items(images, is_open=any(one.open or not all(one) for one in lists)), pod.spec["containers"]),
        "pod": placed(pod.node),
    }


def _resources(job: Workload, group: PodGroup) -> tuple[Fields, Placed]:
    """What one pod requests, and what stands for a resource that it does not name."""
    pod = group.pod
    demand = demand_before_overhead(pod, defaults_for(job)._replace(is_open=False))
    amounts = {
        name: Placed(scalar(one.value / UNIT) if one.is_exact or (pod.partial and one.value) else UNKNOWN, one.node)
        for name, one in demand.requests.items()
    }
    with_gpus = (one for one in pod.containers if one.gpus and one.gpus.value)
    main = next(with_gpus, pod.containers[0] if pod.containers else None)
    place = (main.limits or main.resources or main.node) if main else pod.node
    return amounts, Placed(UNKNOWN if demand.is_open else scalar(0.0), place)


def _per(amount: Placed, gpus: Placed) -> Placed:
    if gpus.value is not UNKNOWN and not gpus.value:
        return amount._replace(value=None)
    is_known = amount.value is not UNKNOWN and gpus.value is not UNKNOWN
    return amount._replace(value=scalar(float(amount.value) / float(gpus.value)) if is_known else UNKNOWN)


def _total(terms: list[tuple[Placed, Placed]], place: Node, *, is_open: bool) -> Placed:
    """Of a count times an amount for each group. It is placed at the largest."""
    terms = [term for term in terms if all(one.value is UNKNOWN or one.value for one in term)]
    if is_open or any(one.value is UNKNOWN for term in terms for one in term):
        return Placed(UNKNOWN, place)
    products = [(int(count.value) * int(each.value), count, each) for count, each in terms]
    if products:
        _, count, each = max(products, key=lambda product: product[0])
        place = count.place if int(count.value) > 1 or each.place is place else each.place
    return Placed(scalar(sum(product for product, _, _ in products)), place)


def _deadline(job: Workload) -> Placed:
    """The earliest of the job's own, Kueue's, and the one by which all its deciding pods have ended."""
    groups = [job.deciding_group] if job.deciding_group else job.groups
    of_pods = [_seconds(group.deadline) for group in groups]
    limits = [_seconds(job.queued_metadata["labels"][_LONGEST_RUN])]
    limits += [] if job.deadline is None else [_seconds(job.deadline)]
    if of_pods and all(one.value is not None for one in of_pods):
        limits.append(max(of_pods, key=_length))
    given = [one for one in limits if one.value is not None]
    known = [one for one in given if one.value is not UNKNOWN]
    if given:
        return min(known or given, key=_length)
    unset = (one.place for one in of_pods if one.value is None)
    return Placed(None, next(unset, job.spec) if job.deadline is None else job.deadline)


def _seconds(node: Node) -> Placed:
    return Placed(None, node) if node.absent else _number(number_at(node), node)


def _length(seconds: Placed) -> float:
    return float("inf") if seconds.value is UNKNOWN else float(seconds.value)


def _number(number: Number | None, place: Node) -> Placed:
    return Placed(scalar(number.value), number.node) if number else Placed(UNKNOWN, place)


def _whole(amount: Value) -> Value:
    return amount if amount is UNKNOWN else scalar(int(amount))


def _text(node: Node) -> Placed:
    return Placed(scalar(""), node) if node.absent else placed(node)
