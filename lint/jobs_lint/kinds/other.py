"""A Service, a Deployment or any other object that is not ours. It matters if it refers to a job's pods."""

from collections.abc import Iterator

from jobs_lint.kinds.training_operator.hosts import master_hosts
from jobs_lint.kinds.training_operator.labels import OLD_KEYS
from jobs_lint.kinds.training_operator.selectors import operator_selectors
from jobs_lint.kubernetes.objects import SERVICE, KubernetesObject
from jobs_lint.kubernetes.selectors import Site, Term, equality_terms, label_selector_terms, pod_sites, prometheus_name
from jobs_lint.syntax.nodes import Node
from jobs_lint.views.base import View

# By name alone, since several groups have a monitor of the same shape.
_WITH_LABEL_SELECTOR = ("PodMonitor", "ServiceMonitor", "PodDisruptionBudget", "PodDefault")
_OLD_KEYS_IN_PROMETHEUS = {prometheus_name(key): key for key in reversed(OLD_KEYS)}


class OtherObject(KubernetesObject):
    def parts(self) -> Iterator[View]:
        yield from operator_selectors(self)
        yield from (host for host in master_hosts(self) if host.job)

    @property
    def concerns_us(self) -> bool:
        return any(self.parts())

    def pod_labels(self) -> Iterator[Node]:
        if self.kind == "Pod":
            yield self.metadata["labels"]
        yield from (node.get("metadata", "labels") for node in self.spec.walk() if node.name == "template")

    def selected_labels(self, other: KubernetesObject) -> Iterator[Node]:
        if self.kind == "ServiceMonitor" and other.identity == SERVICE:
            yield other.metadata["labels"]
        elif self.kind != "ServiceMonitor" or other.kind != "Pod":
            yield from other.pod_labels()

    def selectors(self) -> Iterator[Site]:
        spec = self.spec
        if self.kind == "Service":
            yield Site(spec["selector"], equality_terms(spec["selector"]))
        elif self.kind in _WITH_LABEL_SELECTOR:
            yield Site(spec["selector"], [*label_selector_terms(spec["selector"]), *_monitor_terms(spec)])
        elif self.kind == "NetworkPolicy":
            peers = [peer for rule in (*spec["ingress"], *spec["egress"]) for peer in (*rule["from"], *rule["to"])]
            for holder in (spec, *peers):
                yield Site(holder["podSelector"], label_selector_terms(holder["podSelector"]))
        else:
            yield from pod_sites(spec if self.kind == "Pod" else spec.get("template", "spec"))


def _monitor_terms(spec: Node) -> Iterator[Term]:
    for label in (*spec["podTargetLabels"], *spec["targetLabels"]):
        yield Term(label.text, label, [], requires=False)
    endpoints = (*spec["podMetricsEndpoints"], *spec["endpoints"])
    steps = [step for endpoint in endpoints for step in endpoint["relabelings"]]
    for label in (label for step in steps for label in step["sourceLabels"]):
        if key := _OLD_KEYS_IN_PROMETHEUS.get(label.text):
            yield Term(key, label, [], requires=False, written=label.text)
