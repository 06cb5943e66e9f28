"""Whether an autoscaler can find the job's pods."""

from collections.abc import Iterator

from jobs_lint.models.autoscaler import Autoscaler, JobDefinition, Scaling
from jobs_lint.models.job import TrainingJob
from jobs_lint.models.labels import CURRENT_KEYS, operator_labels
from jobs_lint.models.selector import equality_terms
from jobs_lint.rule import OPERATOR, PLACEHOLDER, Node, Problem, Severity, code, dotted, rule, written

_SOURCES = ("pods", "object", "external")


@rule(Severity.ERROR, supersedes=("wrong-type", "unknown-field"))
def hpa_selector_mismatch(scaling: Scaling) -> Iterator[Problem]:
    """An autoscaler cannot select the job's pods.

    An HPA has no pod selector of its own: it takes a string from the job's status, through the CRD's scale
    subresource. On training-operator 1.4 and 1.5 that path leads nowhere, so no autoscaling works. The selector
    of a `type: Pods` metric narrows the series of the Worker pods, so it must agree with their labels. Other
    metric types may watch anything.

    A contradiction of one of the template's own labels is a warning, and so is an exported status that has only
    the old `labelSelector`.
    """
    host, release = scaling.host, scaling.targets.training_operator
    is_own = isinstance(host, Autoscaler)
    if release in ((1, 4), (1, 5)) and (
        not isinstance(host, Autoscaler) or host.reference["kind"].text == "PyTorchJob"
    ):
        message = f"training-operator {dotted(release)} gives an autoscaler no pod selector, so the job never scales"
        place = scaling.node["scaleTargetRef" if is_own else "metrics"]
        yield Problem(place.key, message, "upgrade the operator to 1.6 or later", target=OPERATOR)
    if is_own and (selector := written(scaling.node["selector"])).name == "selector" and selector:
        message = "an HPA has no `selector`: it takes the one in its target's status"
        yield Problem(selector.key, message, "remove it")
    for metric in scaling.metrics:
        for selector in (written(metric.get(source, "metric", "selector")) for source in _SOURCES):
            if selector.name == "selector" and selector.string and not PLACEHOLDER.search(selector.text):
                yield Problem(selector, "a metric's selector is a mapping, not a string", "write it with `matchLabels`")
        selector = metric.get("pods", "metric", "selector")
        if metric["type"].text == "Pods" and selector and (job := scaling.job):
            yield from _contradictions(selector, job)


def _contradictions(selector: Node, job: TrainingJob) -> Iterator[Problem]:
    if not (worker := job.replicas.get("Worker")):
        return
    given = operator_labels(worker)
    tests = [(term.key, "In", term.values) for term in equality_terms(selector["matchLabels"])]
    for item in selector["matchExpressions"]:
        tests.append((item["key"].text, item["operator"].text, list(item["values"]) or [item["key"]]))
    for key, operator, values in tests:
        label = worker.pod.labels[key]
        actual = given.get(key, label.string)
        if actual is None or not all(values):
            continue
        is_listed = actual in (value.text for value in values)
        if {"In": not is_listed, "NotIn": is_listed, "DoesNotExist": True}.get(operator):
            message = f"the Worker pods have {key}={actual}, which this selector excludes, so the metric finds nothing"
            is_certain = key in given or key in CURRENT_KEYS
            related = {} if is_certain else {label: "the pods' label"}
            severity = Severity.ERROR if is_certain else Severity.WARNING
            yield Problem(values[0], message, f"select {code(actual)}, or drop the key", related, severity)


@hpa_selector_mismatch.also
def _exported_status(job: TrainingJob) -> Iterator[Problem]:
    status = job.node.get("status", "replicaStatuses", "Worker")
    if job.facts.scales_from and status["labelSelector"].fields and status["selector"].absent:
        message = "this status has the old `labelSelector` and no `selector`, so an autoscaler finds no pods"
        yield Problem(
            status["labelSelector"], message, "upgrade that cluster's operator to 1.6", severity=Severity.WARNING
        )


@hpa_selector_mismatch.also
def _in_crd(definition: JobDefinition) -> Iterator[Problem]:
    for version in (definition.spec, *definition.spec["versions"]):
        path = version.get("subresources", "scale", "labelSelectorPath")
        schema = version.get("schema", "openAPIV3Schema")
        if path.text and schema and _leads_to_no_string(schema, path.text):
            message = f"{code(path.text)} leads to no string in this schema, so an autoscaler finds no pods"
            yield Problem(path, message, "use `.status.replicaStatuses.Worker.selector`, as the CRD of 1.6 does")


def _leads_to_no_string(schema: Node, path: str) -> bool:
    for step in path.strip(".").split("."):
        named = schema.get("properties", step)
        inner = schema["additionalProperties"] if named.absent else named
        if not inner.fields:
            return inner.absent and schema["x-kubernetes-preserve-unknown-fields"].absent
        schema = inner
    return schema["type"].text not in ("string", "")
