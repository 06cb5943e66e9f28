"""KubeRay's kinds, for the registry."""

from jobs_lint.kinds.records import DeferredView, KindRecord, Markers, Served, Version
from jobs_lint.kubernetes.workloads import Workload
from jobs_lint.schemas.shapes import Consumer, SchemaRelease, Shape, definition
from jobs_lint.targets import KUBERAY, Release, Targets


def _record(name: str, module: str, *, since: Release | None = None) -> KindRecord:
    def schema(targets: Targets) -> Shape:
        return definition(SchemaRelease(KUBERAY, targets.kuberay, Consumer.CRD), name)

    view = DeferredView(f"jobs_lint.kinds.ray.{module}", name, Workload)
    current = Version("v1", view, schema, Served(KUBERAY, first=since or (0,)), is_assumed=True)
    # v1alpha1 has a part of the fields of v1, and none of the later kinds.
    versions = (current,) if since else (current, Version("v1alpha1", view, schema))
    markers = Markers(words=(name.lower(), "ray.io/v"), entries=(("kind", rf"{name}\b"), ("apiVersion", r"ray\.io/v")))
    return KindRecord("ray.io", name, "KubeRay", versions, markers)


RECORDS = (
    _record("RayJob", "jobs"),
    _record("RayCluster", "objects"),
    _record("RayCronJob", "jobs", since=(1, 6)),
    _record("RayService", "objects"),
)
