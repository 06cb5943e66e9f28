"""Mentions of a Master's host name, such as `resnet-master-0:23456`."""

import re
from collections.abc import Iterator
from functools import cached_property

from jobs_lint.kinds.training_operator.jobs import TrainingJob
from jobs_lint.kubernetes.objects import KubernetesObject
from jobs_lint.syntax.nodes import Node
from jobs_lint.views.base import View

SUFFIX = "-master-0"
# After a single slash it is a folder.
_HOST = rf"(?:(?<=//)|(?<![\w./$}})-]))([a-z][a-z0-9-]{{0,62}}){SUFFIX}(?![\w/-])(?:\.([a-z0-9-]+))?"
_HOST_FIELDS = ("", "value", "host", "rdzvHost", "externalName")


class MasterHost(View):
    def __init__(self, node: Node, resource: KubernetesObject, job_name: str, namespace: str | None) -> None:
        self.node, self.resource, self.owner = node, resource, resource
        self.job_name, self.namespace = job_name, namespace

    @cached_property
    def job(self) -> TrainingJob | None:
        def is_meant(job: TrainingJob) -> bool:
            in_reach = (
                job.namespace.text in ("", self.namespace) if self.namespace else self.owner.may_share_namespace(job)
            )
            return job.name.text == self.job_name and in_reach

        if isinstance(self.owner, TrainingJob) and is_meant(self.owner):
            return self.owner
        found = self.nearest(TrainingJob, (self.job_name, "containers"), is_meant)
        return found[0] if len(found) == 1 else None

    @property
    def has_own_service(self) -> bool:
        name = self.job_name + SUFFIX
        return bool(
            self.nearest(
                KubernetesObject, (name, "Service"), lambda one: (one.kind, one.name.text) == ("Service", name)
            )
        )


def master_hosts(item: KubernetesObject) -> Iterator[MasterHost]:
    for node in item.spec.walk():
        if SUFFIX not in node.text or node.name not in _HOST_FIELDS:
            continue
        for found in re.finditer(_HOST, node.text):
            yield MasterHost(node.part(found[1] + SUFFIX), item, found[1], found[2])
