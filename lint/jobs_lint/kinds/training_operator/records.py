"""The training operator's kinds, for the registry."""

from typing import cast

from jobs_lint.kinds.mpi import MPIJobV1
from jobs_lint.kinds.records import KindRecord, Served, Version
from jobs_lint.kinds.training_operator.frameworks import JAXJob, MXJob, PaddleJob, TFJob, XGBoostJob
from jobs_lint.kinds.training_operator.jobs import FAMILY, KUBEFLOW, OperatorJob, operator_markers, operator_schema
from jobs_lint.kinds.training_operator.pytorch import PyTorchJob
from jobs_lint.targets import OPERATOR

_IN_EVERY_RELEASE = Served()


def _record(view: type[OperatorJob], served: Served = _IN_EVERY_RELEASE, retired: tuple[str, ...] = ()) -> KindRecord:
    name = view.__name__
    version = Version("v1", view, operator_schema(name), served, is_assumed=served == _IN_EVERY_RELEASE)
    return KindRecord(
        KUBEFLOW, name, FAMILY, (version,), operator_markers(name), retired, telling_field=view.replica_key
    )


RECORDS = (
    _record(PyTorchJob, retired=("v1alpha1", "v1alpha2", "v1beta1", "v1beta2")),
    _record(TFJob, retired=("v1alpha1", "v1alpha2", "v1beta1", "v1beta2")),
    _record(XGBoostJob, retired=("v1alpha1",)),
    _record(PaddleJob, Served(OPERATOR, first=(1, 6))),
    _record(JAXJob, Served(OPERATOR, first=(1, 9))),
    _record(MXJob, Served(OPERATOR, last=(1, 8)), retired=("v1alpha1", "v1beta1")),
)
# By the name of the kind. An MPIJob's record is with the MPI operator's.
OPERATOR_JOBS: dict[str, type[OperatorJob]] = {
    **{one.name: cast(type[OperatorJob], one.versions[0].view) for one in RECORDS},
    "MPIJob": MPIJobV1,
}
