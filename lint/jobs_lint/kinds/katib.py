"""A Katib Experiment whose trials are jobs of ours."""

from collections.abc import Iterator

from jobs_lint.kinds.training_operator.jobs import TrainingJob
from jobs_lint.kinds.training_operator.selectors import Selector
from jobs_lint.kubernetes.objects import KubernetesObject
from jobs_lint.kubernetes.pods import Workload
from jobs_lint.kubernetes.selectors import equality_terms
from jobs_lint.syntax.nodes import Node
from jobs_lint.views.base import Context, View


class Experiment(KubernetesObject):
    def __init__(self, node: Node, context: Context, trial: Workload) -> None:
        super().__init__(node, context, "Experiment")
        self.template = self.spec["trialTemplate"]
        self.trial = trial

    def parts(self) -> Iterator[View]:
        if isinstance(self.trial, TrainingJob):
            labels = self.template["primaryPodLabels"]
            yield Selector(labels, self, equality_terms(labels), self.trial)
