"""Environment variables, and the downward API that volumes share with them."""

import re
from collections.abc import Iterator

from jobs_lint.kubernetes.names import is_qualified_name, is_subdomain
from jobs_lint.kubernetes.pods import Container
from jobs_lint.kubernetes.quantities import quantity
from jobs_lint.rule import Node, Problem, Severity, code, suggest
from jobs_lint_rules._names import SUBDOMAIN
from jobs_lint_rules._tables import Check, Rows, Table, exactly_one, matching, must, one_of, required, under
from jobs_lint_rules.groups import POD

_METADATA = ("metadata.name", "metadata.namespace", "metadata.uid")
_ENV_PATHS = (
    *_METADATA,
    *("spec.nodeName", "spec.serviceAccountName", "spec.host"),
    *("status.hostIP", "status.hostIPs", "status.podIP", "status.podIPs"),
)
VOLUME_PATHS = (*_METADATA, "metadata.labels", "metadata.annotations")
_RESOURCES = [f"{side}.{name}" for side in ("limits", "requests") for name in ("cpu", "memory", "ephemeral-storage")]
_BYTE_DIVISORS = [1, *(1000**power for power in range(1, 7)), *(1024**power for power in range(1, 7))]


def _field_path(allowed: tuple[str, ...]) -> Check:
    def check(node: Node) -> Problem | None:
        found = re.fullmatch(r"metadata\.(labels|annotations)\['(.*)'\]", node.text)
        key = found and (found[2] if found[1] == "labels" else found[2].lower())
        if node.text in allowed or not node.text or (key and is_qualified_name(key)):
            return None
        advice = (
            "write `metadata.labels['key']`, with single quotes" if "[" in node.text else suggest(node.text, allowed)
        )
        return Problem(node, f"the downward API has no field {code(node.text)} here", advice)

    return check


def _resource_field(node: Node) -> Problem | None:
    resource, divisor = node["resource"], node["divisor"]
    if not resource.text.startswith(("limits.hugepages-", "requests.hugepages-")) and (
        problem := one_of(*_RESOURCES)(resource)
    ):
        return problem
    allowed = (1, 0.001) if resource.text.endswith(".cpu") else _BYTE_DIVISORS
    if resource and (amount := quantity(divisor)) and amount not in allowed:
        advice = "use `1` or `1m`" if resource.text.endswith(".cpu") else "use one unit, such as `1`, `1Mi` or `1Gi`"
        return Problem(divisor, f"divisor {code(divisor.text)} is not allowed for {resource.text}", advice)
    return None


def downward_rows(paths: tuple[str, ...]) -> Rows:
    return {
        "fieldRef.apiVersion": one_of("v1"),
        "fieldRef.fieldPath": (required, _field_path(paths)),
        "resourceFieldRef": _resource_field,
        "resourceFieldRef.resource": required,
    }


_NAME = must(matching(r"[ -<>-~]+"), "is not a valid variable name", "use printable ASCII with no `=`")
_KEY = must(
    lambda key: matching(r"[-._a-zA-Z0-9]+", 253)(key) and key != "." and not key.startswith(".."),
    "is not a valid key",
    "use letters, digits, `-`, `_` and `.`",
)
# Here Kubernetes checks a name as if it were a prefix, so a final `-` passes.
_SOURCE_NAME = must(
    lambda name: is_subdomain(name[:-2] + "a" if len(name) > 1 and name[-1] == "-" else name),
    "is not a valid name",
    "use lower-case letters, digits, `-` and `.`",
)
_ENV = Table(
    "Container",
    {
        "env.*.name": (required, _NAME),
        "env.*.valueFrom": exactly_one("fieldRef", "resourceFieldRef", "configMapKeyRef", "secretKeyRef", "fileKeyRef"),
        "env.*.valueFrom.configMapKeyRef|secretKeyRef.name": (required, SUBDOMAIN),
        "env.*.valueFrom.configMapKeyRef|secretKeyRef.key": (required, _KEY),
        "envFrom.*": exactly_one("configMapRef", "secretRef"),
        "envFrom.*.prefix": _NAME,
        "envFrom.*.configMapRef|secretRef.name": (required, _SOURCE_NAME),
    },
    under("env.*.valueFrom", downward_rows(_ENV_PATHS)),
)


@POD.rule(Severity.ERROR)
def invalid_env(container: Container) -> Iterator[Problem]:
    """An environment variable or its source is not valid.

    The pod is refused. A variable has a `value` or exactly one source under `valueFrom`, and the downward API
    offers only some of a pod's fields.
    """
    yield from _ENV.problems(container.node)
    for item in container.env.items:
        if "valueFrom" in item.fields and item["valueFrom"] and item["value"].text:
            related = {item["value"].key: "also set"}
            yield Problem(item["valueFrom"], "`value` and `valueFrom` exclude each other", "keep one of them", related)
