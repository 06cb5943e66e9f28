"""HorizontalPodAutoscalers: the user's own, and the one the operator makes from elasticPolicy.metrics."""

from collections.abc import Iterator
from functools import cached_property

from jobs_lint.kinds.batch import built_in_schema
from jobs_lint.kinds.records import ANY_VERSION, KindRecord, Markers, Served, Version
from jobs_lint.kinds.trainer.records import TRAIN_JOB
from jobs_lint.kinds.training_operator.jobs import KUBEFLOW, KUBEFLOW_V1, TrainingJob
from jobs_lint.kinds.training_operator.pytorch import PyTorchJob
from jobs_lint.kinds.training_operator.records import OPERATOR_JOBS
from jobs_lint.kubernetes.objects import KubernetesObject, group_of
from jobs_lint.syntax.nodes import Node
from jobs_lint.targets import KUBERNETES
from jobs_lint.views.base import Origin, View
from jobs_lint.views.lookups import Lookup, nothing
from jobs_lint.wording import closest

FAMILY = "Where they concern a job"
TRAINING_KINDS = (*OPERATOR_JOBS, TRAIN_JOB.name)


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

    def __init__(self, origin: Origin) -> None:
        super().__init__(origin)
        self.reference = self.spec["scaleTargetRef"]

    @property
    def named_view(self) -> type[TrainingJob] | None:
        """The view of the kind that it names, if that is one of the training operator's."""
        return OPERATOR_JOBS.get(self.reference["kind"].text)

    def parts(self) -> Iterator[View]:
        yield Scaling(self.spec, self)

    @property
    def meant_kind(self) -> str | None:
        return meant_training_kind(self.reference)

    @cached_property
    def lookup(self) -> Lookup[TrainingJob]:
        if not self.named_view:
            return nothing()
        jobs = self.neighbours.named(TrainingJob, self.reference["name"].text, self.namespace.text)
        return jobs.where(lambda job: job.kind == self.reference["kind"].text)

    @property
    def job(self) -> TrainingJob | None:
        return self.lookup.found


def meant_training_kind(reference: Node) -> str | None:
    """The training kind that a scaleTargetRef names, or nearly names. None if it is aimed at something else."""
    kind, group = reference["kind"].text, group_of(reference["apiVersion"].text)
    # Other projects have kinds of the same names, in groups of their own.
    if "." in group and "kubeflow" not in group:
        return None
    return kind if kind in TRAINING_KINDS else closest(kind, TRAINING_KINDS, cutoff=0.85)


def _aims_at_training(autoscaler: Node) -> bool:
    reference = autoscaler.get("spec", "scaleTargetRef")
    return meant_training_kind(reference) is not None or (
        reference["apiVersion"].text == KUBEFLOW_V1 and reference["kind"].text.endswith(("Job", "Deployment", "Set"))
    )


class JobDefinition(KubernetesObject):
    """A CustomResourceDefinition in the kubeflow.org group."""


def _describes_job(node: Node) -> bool:
    return node.get("spec", "group").text == KUBEFLOW and node.get("spec", "names", "kind").text in OPERATOR_JOBS


_SCHEMA = built_in_schema("HorizontalPodAutoscaler")
_NO_MARKERS = Markers()  # one that concerns us names a job's kind or group

RECORDS = (
    KindRecord(
        "autoscaling",
        "HorizontalPodAutoscaler",
        FAMILY,
        (
            Version("v2", Autoscaler, _SCHEMA, Served(KUBERNETES, first=(1, 23))),
            Version("v2beta2", Autoscaler, _SCHEMA, Served(KUBERNETES, last=(1, 25))),
            Version("v2beta1", Autoscaler, None, Served(KUBERNETES, last=(1, 24))),
            Version("v1", Autoscaler, built_in_schema("HorizontalPodAutoscalerV1")),
        ),
        _NO_MARKERS,
        accepts=_aims_at_training,
    ),
    KindRecord(
        "apiextensions.k8s.io",
        "CustomResourceDefinition",
        FAMILY,
        (Version(ANY_VERSION, JobDefinition),),
        _NO_MARKERS,
        accepts=_describes_job,
    ),
)
