"""Whether an autoscaler can find the job's pods."""

from collections.abc import Iterator

from jobs_lint.kinds.autoscaler import Autoscaler, JobDefinition, Scaling
from jobs_lint.kinds.training_operator.jobs import TrainingJob
from jobs_lint.kinds.training_operator.labels import JOB_NAME, JOB_ROLE, REPLICA_TYPE, operator_labels
from jobs_lint.kinds.training_operator.pytorch import PyTorchJob
from jobs_lint.kubernetes.selectors import equality_terms
from jobs_lint.rule import OPERATOR, Cause, Node, Problem, Severity, code, dotted, written
from jobs_lint_rules.groups import AUTOSCALING

_SOURCES = ("pods", "object", "external")


@AUTOSCALING.rule(Severity.ERROR, supersedes=("wrong-type", "unknown-field"))
def hpa_selector_mismatch(scaling: Scaling) -> Iterator[Problem]:
    """An autoscaler cannot select the job's pods.

    An HPA has no pod selector of its own: it takes a string from the job's status, through the CRD's scale
    subresource. On training-operator 1.4 and 1.5 that path leads nowhere, so no autoscaling works. The selector
    of a `type: Pods` metric narrows the series of the Worker pods, so it must agree with their labels. Other
    metric types may watch anything.

    A contradiction of one of the template's own labels is a warning, and so is an exported status that has only
    the old `labelSelector`.
    """
    yield from _release_without_selector(scaling)
    if isinstance(scaling.host, Autoscaler) and (selector := _as_written(scaling.node, "selector")):
        yield Problem(selector.key, "an HPA has no `selector`: it takes the one in its target's status", "remove it")
    for metric in scaling.metrics:
        yield from _string_selectors(metric)
        if metric["type"].text == "Pods" and (selector := metric.get("pods", "metric", "selector")):
            yield from _contradictions(selector, scaling)


def _as_written(mapping: Node, key: str) -> Node | None:
    return written(mapping[key]) if key in mapping.fields else None


def _release_without_selector(scaling: Scaling) -> Iterator[Problem]:
    host, release = scaling.host, scaling.targets.training_operator
    if release not in ((1, 4), (1, 5)) or (isinstance(host, Autoscaler) and host.named_view is not PyTorchJob):
        return
    message = f"training-operator {dotted(release)} gives an autoscaler no pod selector, so the job never scales"
    place = scaling.node["scaleTargetRef" if isinstance(host, Autoscaler) else "metrics"]
    yield Problem(place.key, message, "upgrade the operator to 1.6 or later", target=OPERATOR)


def _string_selectors(metric: Node) -> Iterator[Problem]:
    for holder in (metric.get(source, "metric") for source in _SOURCES):
        selector = _as_written(holder, "selector")
        if selector and selector.string and holder["selector"].cause is Cause.FAULT:
            yield Problem(selector, "a metric's selector is a mapping, not a string", "write it with `matchLabels`")


def _worker_labels(scaling: Scaling) -> tuple[dict[str, str | None], Node | None]:
    """The operator's labels on every Worker, with "" for a key that none has, and the template's own."""
    job, host = scaling.job, scaling.host
    if job and (worker := job.replicas.get("Worker")):
        given = operator_labels(worker)
        # At most worker 0 has a role.
        is_varied = JOB_ROLE in given or not worker.pod.labels[JOB_ROLE].absent
        return {**given, JOB_ROLE: None if is_varied else ""}, worker.pod.labels
    if isinstance(host, Autoscaler) and host.named_view:
        return {JOB_NAME: host.reference["name"].string, REPLICA_TYPE: "worker"}, None
    return {}, None


def _contradictions(selector: Node, scaling: Scaling) -> Iterator[Problem]:
    given, own = _worker_labels(scaling)
    for key, operator, values in _tests_in(selector):
        label = own[key] if own and key not in given else None
        actual = label.string if label else given.get(key)
        if actual is None or not all(values) or _passes(actual, operator, values):
            continue
        state = f"{key}={actual}" if actual else f"no {key}"
        message = f"the Worker pods have {state}, so this metric finds nothing"
        advice = f"select {code(actual)}, or drop the key" if actual else "drop the key"
        related = {label: "the pods' label"} if label else {}
        yield Problem(values[0], message, advice, related, Severity.WARNING if label else Severity.ERROR)


def _tests_in(selector: Node) -> Iterator[tuple[str, str, list[Node]]]:
    """Each key, operator and values. Where there are no values, the key's node stands for them."""
    for term in equality_terms(selector["matchLabels"]):
        yield term.key, "In", term.values
    for item in selector["matchExpressions"]:
        yield item["key"].text, item["operator"].text, list(item["values"]) or [item["key"]]


def _passes(actual: str, operator: str, values: list[Node]) -> bool:
    is_listed = any(value.text == actual for value in values)
    outcomes = {"In": is_listed, "NotIn": not is_listed, "Exists": bool(actual), "DoesNotExist": not actual}
    return outcomes.get(operator, True)


@hpa_selector_mismatch.also
def _exported_status(job: TrainingJob) -> Iterator[Problem]:
    status = job.node.get("status", "replicaStatuses", "Worker")
    if job.scales_from and status["labelSelector"].fields and status["selector"].absent:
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
