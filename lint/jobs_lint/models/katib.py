"""A Katib Experiment whose trials are jobs of ours."""

from collections.abc import Iterator

from jobs_lint.models.base import Context, KubernetesObject, View
from jobs_lint.models.job import TrainingJob
from jobs_lint.models.pod import Workload
from jobs_lint.models.selector import Selector
from jobs_lint.models.terms import equality_terms
from jobs_lint.syntax.nodes import Node


class Experiment(KubernetesObject):
    def __init__(self, node: Node, context: Context, trial: Workload) -> None:
        super().__init__(node, context, "Experiment")
        self.template = self.spec["trialTemplate"]
        self.trial = trial

    def parts(self) -> Iterator[View]:
        if isinstance(self.trial, TrainingJob):
            labels = self.template["primaryPodLabels"]
            yield Selector(labels, self, equality_terms(labels), self.trial)
