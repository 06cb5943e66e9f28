"""The runtimes that hold a TrainJob's pod templates."""

from jobs_lint.kinds.jobset import JobSet, ReplicatedJob
from jobs_lint.kubernetes.workloads import KueueSupport
from jobs_lint.syntax.nodes import Node
from jobs_lint.targets import TRAINER

TRAINER_GROUP = "trainer.kubeflow.org"
DEFAULT_RUNTIME_KIND = "ClusterTrainingRuntime"
FRAMEWORKS = ("torch", "mpi", "jax", "xgboost", "flux")
# The container that each step of a runtime must have.
STEP_CONTAINERS = {
    "trainer": "node",
    "dataset-initializer": "dataset-initializer",
    "model-initializer": "model-initializer",
}


class Runtime(JobSet):
    target = TRAINER
    is_template = True
    kueue_support = KueueSupport.NONE
    is_namespaced = True
    path_to_jobset_spec = ("template", "spec")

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


class ClusterRuntime(Runtime):
    is_namespaced = False
