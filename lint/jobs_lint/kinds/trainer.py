"""Kubeflow Trainer's TrainJob and its runtimes."""

from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from jobs_lint.kinds.batch import JobSet, ReplicatedJob
from jobs_lint.kinds.registry import TRAINER_V1, group_of
from jobs_lint.kubernetes.pods import Container, Pod, Workload
from jobs_lint.schemas.shapes import Consumer, SchemaRelease
from jobs_lint.syntax.nodes import Node, point
from jobs_lint.targets import TRAINER
from jobs_lint.views.base import Context, View

FRAMEWORKS = ("torch", "mpi", "jax", "xgboost", "flux")
# The container that each step of a runtime must have.
STEP_CONTAINERS = {
    "trainer": "node",
    "dataset-initializer": "dataset-initializer",
    "model-initializer": "model-initializer",
}


class Runtime(JobSet):
    target = TRAINER

    def schema(self) -> tuple[SchemaRelease, str]:
        return SchemaRelease(TRAINER, self.targets.trainer, Consumer.CRD), self.kind

    @property
    def policy(self) -> Node:
        return self.spec["mlPolicy"]

    @property
    def deprecation(self) -> Node | None:
        label = self.metadata.get("labels", "trainer.kubeflow.org/support")
        return label if label.text == "deprecated" and self.targets.trainer >= (2, 1) else None

    @property
    def trainer_jobs(self) -> list[ReplicatedJob]:
        """The jobs that a TrainJob's `trainer` settings are applied to."""
        return [job for job in self.jobs if job.ancestor.text == "trainer"]


class Patch(NamedTuple):
    """A TrainJob's changes to the pods of some of its runtime's jobs."""

    job_names: list[Node]
    pod: Pod


class TrainJob(Workload):
    target = TRAINER

    def __init__(self, node: Node, context: Context, kind: str) -> None:
        super().__init__(node, context, kind)
        self.reference, self.trainer = self.spec["runtimeRef"], self.spec["trainer"]
        self.patches = list(self._patches())
        self.pods = [patch.pod for patch in self.patches]
        nowhere = Pod(point(node.source, node.start, node.start), self, partial=True)
        self.container = Container(self.trainer, nowhere, "resourcesPerNode")
        self.initializers = [Container(entry, nowhere) for entry in self.spec["initializer"].entries if entry]

    def schema(self) -> tuple[SchemaRelease, str]:
        return SchemaRelease(TRAINER, self.targets.trainer, Consumer.CRD), self.kind

    @property
    def anchor(self) -> Node:
        return self.reference["name"]

    def parts(self) -> Iterator[View]:
        yield from super().parts()
        yield from [self.container] if self.trainer else []
        yield from self.initializers

    def _patches(self) -> Iterator[Patch]:
        release = self.targets.trainer
        if release >= (2, 2):
            for patch in self.spec["runtimePatches"]:
                for job in patch.get("trainingRuntimeSpec", "template", "spec", "replicatedJobs"):
                    yield Patch([job["name"]], Pod(job.get("template", "spec", "template"), self, partial=True))
            return
        for override in self.spec["podTemplateOverrides" if release == (2, 1) else "podSpecOverrides"]:
            pod = Pod(override, self, partial=True, spec=None if release == (2, 1) else override)
            yield Patch([target["name"] for target in override["targetJobs"]], pod)

    @property
    def hides_patches(self) -> bool:
        """Whether a template or a fault keeps some of its patches from being known."""
        lists = [self.spec[name] for name in ("runtimePatches", "podTemplateOverrides", "podSpecOverrides")]
        return any(node.open for listed in lists for node in listed.walk())

    @property
    def runtime_kind(self) -> str | None:
        kind, group = self.reference["kind"], self.reference["apiGroup"]
        ours = group.absent or group.text == group_of(TRAINER_V1)
        return None if kind.unknown or not ours else kind.text or "ClusterTrainingRuntime"

    def runtimes_by_name(self, *, usable: bool) -> list[Runtime]:
        """The nearest runtimes with the referenced name: those this job can use, or those it cannot."""
        name = self.reference["name"].text

        def test(runtime: Runtime) -> bool:
            reachable = runtime.kind == "ClusterTrainingRuntime" or self.may_share_namespace(runtime)
            return runtime.name.text == name and usable == (runtime.kind == self.runtime_kind and reachable)

        return self.nearest(Runtime, (name, "containers", "replicatedJobs"), test) if name and self.runtime_kind else []

    @cached_property
    def runtime(self) -> Runtime | None:
        found = self.runtimes_by_name(usable=True)
        return found[0] if len(found) == 1 else None
