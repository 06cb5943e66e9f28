"""Volcano's kinds."""

from collections.abc import Iterator

from jobs_lint.kinds.records import DeferredView, Held, KindRecord, Markers, Version
from jobs_lint.kinds.wrappers import wrapper_kind
from jobs_lint.kubernetes.workloads import Workload
from jobs_lint.schemas.shapes import Consumer, SchemaRelease, Shape, definition
from jobs_lint.syntax.amendments import mapping_in_place_of, string_in_place_of
from jobs_lint.syntax.nodes import Node
from jobs_lint.targets import VOLCANO, Targets

_GROUP, _VERSION = "batch.volcano.sh", "v1alpha1"
_VIEW = DeferredView("jobs_lint.kinds.volcano.jobs", "VolcanoJob", Workload)


def _schema(targets: Targets) -> Shape:
    return definition(SchemaRelease(VOLCANO, targets.volcano, Consumer.CRD), "Job")


def _in_cron_job(node: Node) -> Iterator[Held]:
    """Its template is a Job without the two fields that say so."""
    if template := node.get("spec", "jobTemplate"):
        header = {
            "apiVersion": string_in_place_of(node["apiVersion"], f"{_GROUP}/{_VERSION}"),
            "kind": string_in_place_of(node["kind"], "Job"),
        }
        yield Held(mapping_in_place_of(template, template.fields | header, template.cause))


RECORDS = (
    KindRecord(
        _GROUP,
        "Job",
        "Volcano",
        (Version(_VERSION, _VIEW, _schema, is_assumed=True),),
        Markers(words=("job", "volcano"), entries=(("apiVersion", r"batch\.volcano\.sh/"),)),
        is_qualified=True,
        usual_fields=("tasks",),
    ),
    wrapper_kind(_GROUP, "CronJob", _in_cron_job)._replace(is_qualified=True),
)
