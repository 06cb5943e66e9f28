"""HorizontalPodAutoscalers: the user's own, and the one the operator makes from elasticPolicy.metrics."""

from collections.abc import Iterator
from functools import cached_property

from jobs_lint.kinds.registry import JOB_KINDS, KUBEFLOW, KUBEFLOW_V1, group_of
from jobs_lint.kinds.training_operator.jobs import PyTorchJob, TrainingJob
from jobs_lint.kubernetes.objects import KubernetesObject
from jobs_lint.schemas.shapes import Consumer, SchemaRelease
from jobs_lint.syntax.nodes import Node
from jobs_lint.targets import KUBERNETES
from jobs_lint.views.base import Context, View
from jobs_lint.wording import closest

TRAINING_KINDS = (*JOB_KINDS, "TrainJob")


class Scaling(View):
    """What both sorts of autoscaler have: bounds, metrics and a job."""

    def __init__(self, node: Node, resource: "Autoscaler | PyTorchJob") -> None:
        self.node, self.resource, self.host = node, resource, resource
        # autoscaling/v2beta1 spells its metrics in another way, which is not checked.
        self.metrics = [] if resource.api_version.endswith("/v2beta1") else list(node["metrics"])

    @property
    def job(self) -> TrainingJob | None:
        return self.host.job if isinstance(self.host, Autoscaler) else self.host


class Autoscaler(KubernetesObject):
    target = KUBERNETES

    def __init__(self, node: Node, context: Context, kind: str) -> None:
        super().__init__(node, context, kind)
        self.reference = self.spec["scaleTargetRef"]

    def schema(self) -> tuple[SchemaRelease, str] | None:
        schema_release = SchemaRelease(KUBERNETES, self.targets.kubernetes, Consumer.BUILT_IN)
        version = self.api_version.rpartition("/")[2]
        return None if version == "v2beta1" else (schema_release, self.kind + "V1" * (version == "v1"))

    def parts(self) -> Iterator[View]:
        yield Scaling(self.spec, self)

    @property
    def meant_kind(self) -> str | None:
        return meant_training_kind(self.reference)

    @cached_property
    def jobs(self) -> list[TrainingJob]:
        name, kind = self.reference["name"].text, self.reference["kind"].text
        return self.nearest(
            TrainingJob,
            (name, kind, "containers"),
            lambda job: name and (job.name.text, job.kind) == (name, kind) and self.may_share_namespace(job),
        )

    @property
    def job(self) -> TrainingJob | None:
        return self.jobs[0] if len(self.jobs) == 1 else None


def meant_training_kind(reference: Node) -> str | None:
    """The training kind that a scaleTargetRef names, or nearly names. None if it is aimed at something else."""
    kind, group = reference["kind"].text, group_of(reference["apiVersion"].text)
    # Other projects have kinds of the same names, in groups of their own.
    if "." in group and "kubeflow" not in group:
        return None
    return kind if kind in TRAINING_KINDS else closest(kind, TRAINING_KINDS, cutoff=0.85)


def aims_at_training(autoscaler: Node) -> bool:
    reference = autoscaler.get("spec", "scaleTargetRef")
    return meant_training_kind(reference) is not None or (
        reference["apiVersion"].text == KUBEFLOW_V1 and reference["kind"].text.endswith(("Job", "Deployment", "Set"))
    )


class JobDefinition(KubernetesObject):
    """A CustomResourceDefinition in the kubeflow.org group."""

    @staticmethod
    def describes_job(node: Node) -> bool:
        return node.get("spec", "group").text == KUBEFLOW and node.get("spec", "names", "kind").text in JOB_KINDS
