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
from jobs_lint_rules._tables import (
    Rows,
    Table,
    at_least,
    between,
    forbids,
    is_empty,
    must,
    one_of,
    required,
    under,
    unless,
    when,
)
from jobs_lint_rules.groups import POD

_REQUIRED = "requiredDuringSchedulingIgnoredDuringExecution"
_PREFERRED = "preferredDuringSchedulingIgnoredDuringExecution"


def _single_value(requirement: Node) -> Problem | None:
    key, operator, values = requirement["key"].text, requirement["operator"].text, requirement["values"]
    if len(values.items) < 2 or values.open:
        return None
    if key == "metadata.name":
        return Problem(values, f"{code(key)} takes one value", "keep one")
    if operator in ("Gt", "Lt"):
        return Problem(values, f"{code(operator)} takes one value", "keep one")
    return None


def _label_keys_differ(term: Node) -> Problem | None:
    matched = {key.text for key in term["matchLabelKeys"] if key}
    for key in term["mismatchLabelKeys"]:
        if key.text in matched:
            return Problem(key, f"{code(key.text)} is in both matchLabelKeys and mismatchLabelKeys", "keep one")
    return None


def _label_keys_have_a_selector(term: Node) -> Problem | None:
    for keys in (term["matchLabelKeys"], term["mismatchLabelKeys"]):
        if keys.items and term["labelSelector"].absent:
            return Problem(keys, f"{code(keys.name)} needs a `labelSelector` beside it", "add one")
    return None


def _keyless_uses_exists(toleration: Node) -> Problem | None:
    operator = toleration["operator"]
    if is_empty(toleration["key"]) and (is_empty(operator) or operator.text == "Equal"):
        message = "a toleration with no key must use `operator: Exists`"
        return Problem(operator or toleration, message, "add the key, or use `Exists`")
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
    "": (_label_keys_differ, _label_keys_have_a_selector),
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
            _keyless_uses_exists,
            forbids("value", when("operator", "Exists")),
            forbids("tolerationSeconds", unless("effect", "NoExecute")),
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
            "": (_label_keys_have_a_selector, forbids("minDomains", when("whenUnsatisfiable", "ScheduleAnyway"))),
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
    node_name, gates = pod.spec["nodeName"], pod.spec["schedulingGates"]
    if node_name.text and gates.items:
        yield Problem(node_name, "a gated pod cannot name its node", "remove one", {gates: "the gates"})
