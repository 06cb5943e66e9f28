"""Katib's Experiments and Trials, whose trials may be jobs of ours."""

from collections.abc import Iterator

from jobs_lint.kinds.records import Held
from jobs_lint.kinds.training_operator.jobs import KUBEFLOW
from jobs_lint.kinds.wrappers import Wrapper, wrapper_kind
from jobs_lint.kubernetes.selectors import Site, equality_terms
from jobs_lint.kubernetes.workloads import Workload
from jobs_lint.syntax.nodes import Node
from jobs_lint.views.base import Origin


class Experiment(Wrapper):
    def __init__(self, origin: Origin) -> None:
        super().__init__(origin)
        self.template = self.spec["trialTemplate"]
        self._trials = [inner for inner in origin.inner if isinstance(inner, Workload)]

    @property
    def concerns_us(self) -> bool:
        return bool(self._trials)

    @property
    def trial(self) -> Workload:
        """Rules visit only an Experiment that has one."""
        return self._trials[0]

    def selectors(self) -> Iterator[Site]:
        if self._trials:
            labels = self.template["primaryPodLabels"]
            yield Site(labels, equality_terms(labels), subject=self.trial)


def _in_experiment(node: Node) -> Iterator[Held]:
    yield Held(node.get("spec", "trialTemplate", "trialSpec"))


def _in_trial(node: Node) -> Iterator[Held]:
    yield Held(node.get("spec", "runSpec"))


RECORDS = (wrapper_kind(KUBEFLOW, "Experiment", _in_experiment, Experiment), wrapper_kind(KUBEFLOW, "Trial", _in_trial))
