"""The Experiment."""

from collections.abc import Iterator

from jobs_lint.kubernetes.objects import KubernetesObject
from jobs_lint.kubernetes.selectors import Site, equality_terms
from jobs_lint.kubernetes.workloads import Workload
from jobs_lint.syntax.nodes import Node
from jobs_lint.views.base import Origin

# For an inline trial of these kinds the webhook fills in `primaryPodLabels`.
DEFAULT_PRIMARY_LABELS = {
    **{kind: {"training.kubeflow.org/job-role": "master"} for kind in ("PyTorchJob", "TFJob", "XGBoostJob", "MPIJob")},
    "TrainJob": {"jobset.sigs.k8s.io/replicatedjob-name": "node", "batch.kubernetes.io/job-completion-index": "0"},
}
KINDS_WITH_DEFAULT_CONDITIONS = ("Job", *DEFAULT_PRIMARY_LABELS)


class Experiment(KubernetesObject):
    def __init__(self, origin: Origin) -> None:
        super().__init__(origin)
        self.template, self.parameters = self.spec["trialTemplate"], self.spec["parameters"]
        self.trial_spec, self.trial_parameters = self.template["trialSpec"], self.template["trialParameters"]
        self.primary_container = self.template["primaryContainerName"]
        self.collector = self.spec.get("metricsCollectorSpec", "collector")
        self.metrics_source = self.spec.get("metricsCollectorSpec", "source")
        self.trial = next((inner for inner in origin.inner if isinstance(inner, Workload)), None)
        # True too of a trial that is only meant to be a job of ours.
        self.is_trial_checked = any(inner.concerns_us for inner in origin.inner)

    @property
    def anchor(self) -> Node:
        return self.primary_container

    @property
    def collector_kind(self) -> str | None:
        """None if it is unknown, or left out of a `collector`."""
        return "StdOut" if self.collector.absent else self.collector["kind"].string

    @property
    def primary_labels(self) -> dict[str, str] | None:
        """What marks the pods that get a metrics collector, after defaults. None if it is unknown."""
        labels = self.template["primaryPodLabels"]
        if labels.open or not all(labels.entries):
            return None
        written = {label.name: label.text for label in labels.entries}
        return written or DEFAULT_PRIMARY_LABELS.get(self.trial_spec["kind"].text, {})

    def selectors(self) -> Iterator[Site]:
        if not self.trial or self.collector_kind == "Push":  # then no pod needs to be the primary one
            return
        labels, own = self.template["primaryPodLabels"], self.metadata["labels"]
        # Katib copies the Experiment's own labels to every pod.
        yield Site(labels, [term for term in equality_terms(labels) if own[term.key].absent], subject=self.trial)
