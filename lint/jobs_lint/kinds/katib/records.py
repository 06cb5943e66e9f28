"""Katib's kinds, for the registry."""

from collections.abc import Iterator

from jobs_lint.kinds.katib.experiments import Experiment
from jobs_lint.kinds.records import Held, KindRecord, Markers, Version
from jobs_lint.kinds.training_operator.jobs import KUBEFLOW
from jobs_lint.kinds.wrappers import wrapper_kind
from jobs_lint.schemas.shapes import Consumer, SchemaRelease, Shape, definition
from jobs_lint.syntax.nodes import Node
from jobs_lint.targets import Targets


def _schema(targets: Targets) -> Shape:
    # The webhook decodes it into Go types, as the API server does a built-in kind.
    return definition(SchemaRelease("katib", (0, 19), Consumer.BUILT_IN), "Experiment")


def _in_experiment(node: Node) -> Iterator[Held]:
    yield Held(node.get("spec", "trialTemplate", "trialSpec"))


def _in_trial(node: Node) -> Iterator[Held]:
    yield Held(node.get("spec", "runSpec"))


RECORDS = (
    KindRecord(
        KUBEFLOW,
        "Experiment",
        "Katib",
        (Version("v1beta1", Experiment, _schema, is_assumed=True),),
        Markers(words=("kubeflow", "trialtemplate"), entries=(("trialTemplate", ""),)),
        retired=("v1alpha2", "v1alpha3"),
        telling_field="trialTemplate",
        usual_fields=("trialTemplate", "objective"),
        holds=_in_experiment,
    ),
    wrapper_kind(KUBEFLOW, "Trial", _in_trial),
)
