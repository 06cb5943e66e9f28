"""Kubernetes' own Job and CronJob, and JobSet."""

from collections.abc import Iterator

from jobs_lint.kubernetes.pods import Pod, Workload
from jobs_lint.schemas.shapes import Consumer, SchemaRelease
from jobs_lint.syntax.nodes import Node
from jobs_lint.targets import KUBERNETES, RANGES, TRAINER
from jobs_lint.views.base import Context, View

ANCESTOR_LABEL = "trainer.kubeflow.org/trainjob-ancestor-step"


class JobSpec(View):
    """The spec of a batch Job, by itself or as a template."""

    def __init__(self, node: Node, resource: Workload, *, partial: bool = False) -> None:
        self.node, self.resource = node, resource
        self.pod = Pod(node["template"], resource, partial=partial)


class BatchJob(Workload):
    target = KUBERNETES

    def __init__(self, node: Node, context: Context, kind: str) -> None:
        super().__init__(node, context, kind)
        self.job = JobSpec(self.spec.get("jobTemplate", "spec") if kind == "CronJob" else self.spec, self)
        self.pods = [self.job.pod]

    def schema(self) -> tuple[SchemaRelease, str]:
        return SchemaRelease(KUBERNETES, self.targets.kubernetes, Consumer.BUILT_IN), self.kind

    def parts(self) -> Iterator[View]:
        yield self.job
        yield from super().parts()


class ReplicatedJob(JobSpec):
    def __init__(self, entry: Node, resource: Workload, *, partial: bool) -> None:
        super().__init__(entry.get("template", "spec"), resource, partial=partial)
        self.entry, self.name = entry, entry["name"]
        self.ancestor = entry.get("template", "metadata", "labels", ANCESTOR_LABEL)


class JobSet(Workload):
    def __init__(self, node: Node, context: Context, kind: str) -> None:
        super().__init__(node, context, kind)
        is_template = kind != "JobSet"
        self.jobset = self.spec.get("template", "spec") if is_template else self.spec
        self.jobs = [ReplicatedJob(item, self, partial=is_template) for item in self.jobset["replicatedJobs"] if item]
        self.pods = [job.pod for job in self.jobs]
        policies = self.jobset["volumeClaimPolicies"]
        claims = [claim.get("metadata", "name") for policy in policies for claim in policy["templates"]]
        for pod in self.pods:
            pod.supplied_volumes = (*claims, *([policies] if policies.unknown else []))

    def schema(self) -> tuple[SchemaRelease, str]:
        # JobSet is installed by itself, so the newest known one stands for it.
        return SchemaRelease(TRAINER, RANGES[TRAINER][1], Consumer.CRD), self.kind

    def parts(self) -> Iterator[View]:
        yield from self.jobs
        yield from super().parts()

    @property
    def lists_every_job(self) -> bool:
        listed = self.jobset["replicatedJobs"]
        return not listed.open and all(item["name"] for item in listed)

    def job(self, name: str) -> ReplicatedJob | None:
        return next((job for job in self.jobs if job.name.text == name), None)

    def lacks_job(self, name: str) -> bool:
        return self.lists_every_job and self.job(name) is None
