"""Trainer's kinds, for the registry."""

from jobs_lint.kinds.records import KindRecord, Markers, Version
from jobs_lint.kinds.trainer.jobs import TrainJob
from jobs_lint.kinds.trainer.runtimes import DEFAULT_RUNTIME_KIND, TRAINER_GROUP, ClusterRuntime, Runtime
from jobs_lint.kubernetes.workloads import Workload
from jobs_lint.schemas.shapes import Consumer, SchemaRelease, Shape, definition
from jobs_lint.targets import TRAINER, Targets


def _record(name: str, view: type[Workload], *, is_assumed: bool = False) -> KindRecord:
    def schema(targets: Targets) -> Shape:
        return definition(SchemaRelease(TRAINER, targets.trainer, Consumer.CRD), name)

    version = Version("v1alpha1", view, schema, is_assumed=is_assumed)
    markers = Markers(words=(name.lower(), "kubeflow"), entries=(("kind", name), ("apiVersion", r"trainer\.kubeflow")))
    return KindRecord(TRAINER_GROUP, name, "Kubeflow Trainer", (version,), markers, retired=("v2alpha1",))


TRAIN_JOB = _record("TrainJob", TrainJob, is_assumed=True)
RECORDS = (TRAIN_JOB, _record(DEFAULT_RUNTIME_KIND, ClusterRuntime), _record("TrainingRuntime", Runtime))
