"""Every place that picks pods by label, reduced to one form."""

import re
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from jobs_lint.edits import Edit, Rename, Replace, SetValue
from jobs_lint.models.base import Context, KubernetesObject, View
from jobs_lint.models.batch import BatchJob
from jobs_lint.models.job import TrainingJob
from jobs_lint.models.kinds import RUNTIME_KINDS
from jobs_lint.models.labels import JOB_NAME, OLD_KEYS, PREFIX, meaning
from jobs_lint.models.pod import Workload
from jobs_lint.reading.nodes import Node
from jobs_lint.reading.unknowns import PLACEHOLDER

_LABEL_FIELD = r"""metadata\.labels\[['"](.*)['"]\]"""
_KUBECTL_SELECTOR = r"""\s(?:-l|--selector)[ =]?["']?([\w./=,${}()-]+)"""
_SELECTOR_MARKS = ("topologyKey", "kubectl", "fieldPath")
_PROMETHEUS_PREFIX = "__meta_kubernetes_pod_label_"


class Term(NamedTuple):
    key: str
    node: Node  # where the key is written
    values: list[Node]  # empty where only the key matters
    requires: bool = True  # false where a pod need not have the label to match
    written: str = ""  # the key's spelling inside a longer string
    literal: str = ""  # the value, where it too is inside a string

    @property
    def texts(self) -> list[str]:
        """The values that it accepts, or none if any is unknown."""
        if self.literal:
            return [self.literal]
        return [value.text for value in self.values] if all(self.values) else []

    def rewritten(self, key: str, value: str = "") -> list[Edit]:
        """The edits that give this term another key, and perhaps another value."""
        owner = self.node.owner
        if self.literal and value:
            return []
        if self.written:
            spelt = _prometheus_name(key) if self.written.startswith(_PROMETHEUS_PREFIX) else key
            return [Replace(owner, self.written, spelt)]
        renaming: Edit = Rename(owner, key) if self.values[:1] == [owner] else SetValue(owner, key)
        return [*(SetValue(node, value) for node in self.values if value), renaming]


class Selector(View):
    def __init__(self, node: Node, resource: KubernetesObject, terms: list[Term], subject: TrainingJob | None = None):
        self.node, self.resource, self.host, self.terms = node, resource, resource, terms
        self.subject = subject  # set where the selector can only mean this job's pods

    @property
    def job_names(self) -> list[str]:
        return [text for term in self.terms if meaning(term.key) == JOB_NAME for text in term.texts]

    @cached_property
    def jobs(self) -> list[TrainingJob]:
        """The nearest jobs that it is aimed at. More than one is a tie."""
        if self.subject:
            return [self.subject]
        host, names = self.host, self.job_names
        if isinstance(host, TrainingJob) and host.name.text in names:
            return [host]
        if names:
            return self.nearest(
                TrainingJob,
                (names[0], "containers"),
                lambda job: job.name.text == names[0] and host.may_share_namespace(job),
            )
        own = {t.key: t.texts[0] for t in self.terms if t.requires and len(t.texts) == 1 and not is_operator_key(t.key)}
        if not own:
            return []

        def carries_them(job: TrainingJob) -> bool:
            return any(all(pod.labels[key].text == value for key, value in own.items()) for pod in job.pods)

        return self.nearest(TrainingJob, (*own.values(), "containers"), carries_them)

    @property
    def job(self) -> TrainingJob | None:
        return self.jobs[0] if len(self.jobs) == 1 else None

    @property
    def names_batch_job(self) -> bool:
        """Kubernetes itself puts `job-name` on the pods of a batch Job."""
        names = self.job_names
        if self.host.kind in ("Job", "CronJob", "JobSet", *RUNTIME_KINDS) and not self.jobs:
            return True
        return bool(names and self.nearest(BatchJob, (names[0], "Job"), lambda job: job.name.text == names[0]))

    def is_set_by_hand(self, term: Term) -> bool:
        """Whether something in the repository writes this label itself, so that the term does match."""

        def matches(labels: Node) -> bool:
            label = labels[term.key]
            return label.unknown or (bool(label) and (not term.texts or label.text in term.texts))

        if self.jobs:
            if any(matches(pod.labels) for job in self.jobs for pod in job.pods):
                return True
            if self.subject:
                return False

        def carries(other: KubernetesObject) -> bool:
            if self.jobs and isinstance(other, TrainingJob):
                return False
            return any(labels[term.key] and matches(labels) for labels in _label_sets(other, self.host.kind))

        return bool(self.nearest(KubernetesObject, (term.key, *term.texts[:1], "labels"), carries))


class Bystander(KubernetesObject):
    """A Service, a Deployment or any other object that is not ours. It matters if it selects a job's pods."""

    def __init__(self, node: Node, context: Context, kind: str) -> None:
        super().__init__(node, context, kind)
        self.selectors = [Selector(site, self, terms) for site, terms in self._sites() if _names_operator_key(terms)]
        self.concerns_us = bool(self.selectors)

    def parts(self) -> Iterator[View]:
        return iter(self.selectors)

    def _sites(self) -> Iterator[tuple[Node, list[Term]]]:
        spec = self.spec
        if self.kind == "Service" and self.api_version == "v1":
            yield spec["selector"], equality_terms(spec["selector"])
        elif self.kind in ("PodMonitor", "ServiceMonitor", "PodDisruptionBudget", "PodDefault"):
            yield spec["selector"], [*label_selector_terms(spec["selector"]), *_monitor_terms(spec)]
        elif self.kind == "NetworkPolicy":
            peers = [peer for rule in (*spec["ingress"], *spec["egress"]) for peer in (*rule["from"], *rule["to"])]
            for holder in (spec, *peers):
                yield holder["podSelector"], label_selector_terms(holder["podSelector"])
        else:
            yield from pod_sites(spec if self.kind == "Pod" else spec.get("template", "spec"))


def selectors_of(item: KubernetesObject) -> Iterator[Selector]:
    if isinstance(item, Workload):
        return selectors_in_pods(item)
    return (part for part in item.parts() if isinstance(part, Selector))


def selectors_in_pods(workload: Workload) -> Iterator[Selector]:
    """The selectors in a workload's own pod specs that use an operator's key."""
    text = workload.context.document.text
    for spec in (pod.spec for pod in workload.pods if any(mark in text for mark in _SELECTOR_MARKS)):
        for site, terms in pod_sites(spec):
            if _names_operator_key(terms):
                yield Selector(site, workload, terms)
        if isinstance(workload, TrainingJob) and "metadata.labels[" in text:
            for path in (node for node in spec.walk() if node.name == "fieldPath"):
                if (found := re.fullmatch(_LABEL_FIELD, path.text)) and is_operator_key(found[1]):
                    term = Term(found[1], path.part(found[1]), [], requires=False, written=found[1])
                    yield Selector(path, workload, [term], workload)


def pod_sites(spec: Node) -> Iterator[tuple[Node, list[Term]]]:
    for rule in placement_rules(spec):
        keys = [*rule["matchLabelKeys"], *rule["mismatchLabelKeys"]]
        yield rule, label_selector_terms(rule["labelSelector"]) + [Term(key.text, key, [], False) for key in keys]
    for container in (*spec["initContainers"], *spec["containers"]):
        words = [*container["command"], *container["args"]]
        if any("kubectl" in word.text for word in words):
            yield from _kubectl_sites(words)


def placement_rules(spec: Node) -> Iterator[Node]:
    """A pod's affinity terms and spread constraints: all that has a labelSelector and a topologyKey."""
    if affinity := spec["affinity"]:
        for side in (affinity["podAffinity"], affinity["podAntiAffinity"]):
            yield from side["requiredDuringSchedulingIgnoredDuringExecution"]
            yield from (item["podAffinityTerm"] for item in side["preferredDuringSchedulingIgnoredDuringExecution"])
    yield from spec["topologySpreadConstraints"]


def equality_terms(labels: Node) -> list[Term]:
    return [Term(entry.name, entry.key, [entry]) for entry in labels.entries if not entry.absent]


def label_selector_terms(selector: Node) -> list[Term]:
    terms = equality_terms(selector["matchLabels"])
    for item in selector["matchExpressions"]:
        values = [*item["values"], *([item["values"]["more"]] if item["values"].open else [])]
        terms.append(Term(item["key"].text, item["key"], values, item["operator"].text in ("In", "Exists")))
    return terms


def is_operator_key(key: str) -> bool:
    return key in OLD_KEYS or key.startswith(PREFIX)


def _names_operator_key(terms: list[Term]) -> bool:
    return any(is_operator_key(term.key) for term in terms)


def _kubectl_sites(words: list[Node]) -> Iterator[tuple[Node, list[Term]]]:
    for before, word in zip([None, *words], words, strict=False):
        lead = f" {before.text} " if before and before.text in ("-l", "--selector") else " "
        for found in re.finditer(_KUBECTL_SELECTOR, lead + word.text):
            pairs = [pair.partition("=") for pair in found[1].split(",")]
            yield (
                word,
                [
                    Term(key, word.part(key), [], True, key, "" if PLACEHOLDER.search(value) else value.lstrip("="))
                    for key, _, value in pairs
                ],
            )


def _prometheus_name(key: str) -> str:
    return _PROMETHEUS_PREFIX + re.sub(r"\W", "_", key)


def _monitor_terms(spec: Node) -> Iterator[Term]:
    yield from (Term(label.text, label, [], requires=False) for label in spec["podTargetLabels"])
    endpoints = (*spec["podMetricsEndpoints"], *spec["endpoints"])
    for label in (label for one in endpoints for step in one["relabelings"] for label in step["sourceLabels"]):
        if key := next((key for key in OLD_KEYS if _prometheus_name(key) == label.text), None):
            yield Term(key, label, [], requires=False, written=label.text)


def _label_sets(carrier: KubernetesObject, selecting_kind: str) -> Iterator[Node]:
    if carrier.kind == ("Service" if selecting_kind == "ServiceMonitor" else "Pod"):
        yield carrier.metadata["labels"]
    yield from (node.get("metadata", "labels") for node in carrier.spec.walk() if node.name == "template")
