"""Node selectors, tolerations, affinity and spread."""

from collections.abc import Iterator

from jobs_lint.kubernetes.names import is_dns_label
from jobs_lint.kubernetes.pods import Pod
from jobs_lint.rule import Node, Problem, Severity, code
from jobs_lint_rules._names import (
    LABEL_KEY,
    LABEL_SELECTOR,
    LABEL_VALUE,
    NONEMPTY_SUBDOMAIN,
    QUALIFIED_NAME,
    SUBDOMAIN,
    label_problems,
    requirement_rows,
)
from jobs_lint_rules._tables import Rows, Table, at_least, between, must, one_of, required, under, when
from jobs_lint_rules.groups import POD

_REQUIRED, _PREFERRED = (
    "requiredDuringSchedulingIgnoredDuringExecution",
    "preferredDuringSchedulingIgnoredDuringExecution",
)


def _single_value(item: Node) -> Problem | None:
    values = item["values"]
    is_field = item["key"].text == "metadata.name"
    if (is_field or item["operator"].text in ("Gt", "Lt")) and len(values.items) > 1 and not values.open:
        return Problem(
            values, f"{code(item['key'].text if is_field else item['operator'].text)} takes one value", "keep one"
        )
    return None


def _label_keys(rule: Node) -> Problem | None:
    matched = {key.text for key in rule["matchLabelKeys"] if key}
    for key in (key for key in rule["mismatchLabelKeys"] if key.text in matched):
        return Problem(key, f"{code(key.text)} is in both matchLabelKeys and mismatchLabelKeys", "keep one")
    for keys in (rule["matchLabelKeys"], rule["mismatchLabelKeys"]):
        if keys.items and rule["labelSelector"].absent:
            return Problem(keys, f"{code(keys.name)} needs a `labelSelector` beside it", "add one")
    return None


def _toleration(item: Node) -> Problem | None:
    operator, key = item["operator"], item["key"]
    if not key.text and not key.unknown and (operator.absent or operator.value in ("", "Equal")):
        return Problem(
            operator or item, "a toleration with no key must use `operator: Exists`", "add the key, or use `Exists`"
        )
    return None


_NODE_TERM: Rows = {
    "matchExpressions|matchFields.*": _single_value,
    **under("matchExpressions.*", requirement_rows("Gt", "Lt")),
    "matchFields.*.key": one_of("metadata.name", even_empty=True),
    "matchFields.*.operator": one_of("In", "NotIn", even_empty=True),
    "matchFields.*.values": required,
    "matchFields.*.values.*": NONEMPTY_SUBDOMAIN,
}
_POD_TERM: Rows = {
    "": _label_keys,
    "topologyKey": (required, QUALIFIED_NAME),
    "namespaces.*": must(is_dns_label, "is not a valid namespace", "use a namespace's name", even_empty=True),
    "matchLabelKeys|mismatchLabelKeys.*": LABEL_KEY,
    **under("labelSelector|namespaceSelector", LABEL_SELECTOR),
}
_SCHEDULING = Table(
    "PodSpec",
    {
        "nodeName|priorityClassName": SUBDOMAIN,
        "preemptionPolicy": one_of("PreemptLowerPriority", "Never", even_empty=True),
        "schedulingGates.*.name": LABEL_KEY,
        "tolerations.*": (
            _toleration,
            when("operator", ["Exists"], forbids="value"),
            when("effect", ["NoExecute"], forbids="tolerationSeconds", negate=True),
        ),
        "tolerations.*.key": QUALIFIED_NAME,
        "tolerations.*.operator": one_of("Equal", "Exists"),
        "tolerations.*.value": LABEL_VALUE,
        "tolerations.*.effect": one_of("NoSchedule", "PreferNoSchedule", "NoExecute"),
        f"affinity.nodeAffinity.{_REQUIRED}.nodeSelectorTerms": required,
        f"affinity.nodeAffinity.{_REQUIRED}.nodeSelectorTerms.*.matchExpressions.*.values.*": LABEL_VALUE,
        f"affinity.nodeAffinity|podAffinity|podAntiAffinity.{_PREFERRED}.*.weight": between(1, 100),
    },
    under(f"affinity.nodeAffinity.{_REQUIRED}.nodeSelectorTerms.*", _NODE_TERM),
    under(f"affinity.nodeAffinity.{_PREFERRED}.*.preference", _NODE_TERM),
    under(f"affinity.podAffinity|podAntiAffinity.{_REQUIRED}.*", _POD_TERM),
    under(f"affinity.podAffinity|podAntiAffinity.{_PREFERRED}.*.podAffinityTerm", _POD_TERM),
    under(
        "topologySpreadConstraints.*",
        {
            "": (_label_keys, when("whenUnsatisfiable", ["ScheduleAnyway"], forbids="minDomains")),
            "maxSkew|minDomains": at_least(1),
            "topologyKey": required,
            "whenUnsatisfiable": one_of("DoNotSchedule", "ScheduleAnyway", even_empty=True),
            "nodeAffinityPolicy|nodeTaintsPolicy": one_of("Honor", "Ignore", even_empty=True),
            "matchLabelKeys.*": LABEL_KEY,
            **under("labelSelector", LABEL_SELECTOR),
        },
    ),
)


@POD.rule(Severity.ERROR)
def invalid_scheduling(pod: Pod) -> Iterator[Problem]:
    """A node selector, toleration, affinity or spread constraint is not valid.

    The pod is refused. `operator: Exists` takes no value, `In` needs some, weights run from 1 to 100, and keys
    and values follow the rules for labels.
    """
    yield from _SCHEDULING.problems(pod.spec)
    yield from label_problems(pod.spec["nodeSelector"])
    if pod.spec["nodeName"].text and (gates := pod.spec["schedulingGates"]).items:
        yield Problem(pod.spec["nodeName"], "a gated pod cannot name its node", "remove one", {gates: "the gates"})
