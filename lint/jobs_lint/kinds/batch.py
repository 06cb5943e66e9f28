"""Kubernetes' own Job and CronJob."""

from collections.abc import Iterator

from jobs_lint.kinds.records import KindRecord, Markers, SchemaFor, Served, Version
from jobs_lint.kubernetes.pods import Container, Pod
from jobs_lint.kubernetes.workloads import Injected, PodGroup, Variables, Workload
from jobs_lint.schemas.shapes import Consumer, SchemaRelease, definition
from jobs_lint.syntax.nodes import Node
from jobs_lint.targets import KUBERNETES
from jobs_lint.views.base import Origin, View
from jobs_lint.views.numbers import Number, number_at

FAMILY = "Kubernetes"


class JobSpec(PodGroup):
    """The spec of a batch Job, by itself or as a template."""

    def __init__(self, node: Node, job: Workload, role: str = "") -> None:
        pod = Pod(node["template"], job, partial=job.is_template)
        super().__init__(role, _pods_at_once(node), pod)
        self.node, self.job = node, job

    @property
    def is_indexed(self) -> bool:
        return self.node["completionMode"].text == "Indexed"

    def injected_variables(self, container: Container, index: int = 0) -> Variables:
        return {"JOB_COMPLETION_INDEX": Injected(str(index))} if self.is_indexed else {}

    def host_name(self, index: int) -> str | None:
        subdomain = self.pod.spec["subdomain"]
        if not (self.is_indexed and subdomain and self.job.name) or isinstance(self.job, CronJob):
            return None
        return f"{self.job.name.text}-{index}.{subdomain.text}"


def _pods_at_once(spec: Node) -> Number | None:
    parallelism, completions = number_at(spec["parallelism"], 1), number_at(spec["completions"])
    return completions if parallelism and completions and completions.value < parallelism.value else parallelism


class BatchJob(Workload):
    target = KUBERNETES
    success_condition = "Complete"
    longest_name = 63  # the controller puts the name in a label
    path_to_job_spec: tuple[str, ...] = ()

    def __init__(self, origin: Origin) -> None:
        super().__init__(origin)
        self.job = JobSpec(self.spec.get(*self.path_to_job_spec), self)

    @property
    def groups(self) -> list[JobSpec]:
        return [self.job]

    def parts(self) -> Iterator[View]:
        yield self.job
        yield from super().parts()


class CronJob(BatchJob):
    longest_name = 52  # the names of its Jobs have 11 characters more
    path_to_job_spec = ("jobTemplate", "spec")


def built_in_schema(name: str) -> SchemaFor:
    return lambda targets: definition(SchemaRelease(KUBERNETES, targets.kubernetes, Consumer.BUILT_IN), name)


_MARKERS = Markers(words=("job", "batch/"), entries=(("apiVersion", "batch/v"), ("kind", r"(?:Cron)?Job\b")))
_CRON_SCHEMA = built_in_schema("CronJob")

RECORDS = (
    KindRecord(
        "batch",
        "Job",
        FAMILY,
        (Version("v1", BatchJob, built_in_schema("Job"), is_assumed=True),),
        _MARKERS,
        usual_fields=("template", "jobTemplate"),
    ),
    KindRecord(
        "batch",
        "CronJob",
        FAMILY,
        (
            Version("v1", CronJob, _CRON_SCHEMA, Served(KUBERNETES, first=(1, 21)), is_assumed=True),
            Version("v1beta1", CronJob, _CRON_SCHEMA, Served(KUBERNETES, last=(1, 24))),
        ),
        _MARKERS,
        retired=("v2alpha1",),
        usual_fields=("jobTemplate", "template"),
    ),
)
