"""The fields that the controller passes on unchecked, to a pod or a Service that the API server then refuses."""

from collections.abc import Iterator

from jobs_lint.kinds.ray.groups import Workers
from jobs_lint.kinds.ray.objects import RayObject
from jobs_lint.kubernetes.names import is_label_value, is_subdomain
from jobs_lint.rule import Node, Problem, code
from jobs_lint_rules._names import DNS_LABEL, NO_BACKSTEPS, RELATIVE, SUBDOMAIN
from jobs_lint_rules._tables import between, is_empty, one_of, required

_RESTART_POLICY = one_of("Always", "OnFailure", "Never")
_SERVICE_TYPE = one_of("ClusterIP", "NodePort", "LoadBalancer", "ExternalName")
_PORT, _PROTOCOL = between(1, 65535), one_of("TCP", "UDP", "SCTP")
_LONGEST_POD_PREFIX = 50


def child_problems(item: RayObject) -> Iterator[Problem]:
    cluster, length = item.cluster, len(item.display_name) + item.cluster_suffix_length
    auth, path = cluster.node["authOptions"], cluster.node.get("gcsFaultToleranceOptions", "storage", "subPath")
    found = [
        *(_group_name(group, length) for group in cluster.workers),
        # Where the operator needs `Never`, any other value is refused for that.
        *(_RESTART_POLICY(group.pod.spec["restartPolicy"]) for group in cluster.groups),
        SUBDOMAIN(auth["secretName"]) if auth["mode"].text == "token" else None,
        RELATIVE(path) or NO_BACKSTEPS(path),
        *_head_service(cluster.head.node),
    ]
    return filter(None, found)


def _head_service(head: Node) -> Iterator[Problem | None]:
    spec = head.get("headService", "spec")
    yield _SERVICE_TYPE(head["serviceType"] if is_empty(spec["type"]) else spec["type"])
    for port in filter(None, spec["ports"]):  # the operator adds others, so each needs a name
        yield from (required(port["name"]), DNS_LABEL(port["name"]), _PORT(port["port"]), _PROTOCOL(port["protocol"]))


def _group_name(group: Workers, cluster_name_length: int) -> Problem | None:
    """It becomes a label's value and, in lower case and cut short, a part of each pod's name."""
    name = group.name.text
    visible = name[: max(_LONGEST_POD_PREFIX - cluster_name_length - 1, 0)]
    if is_label_value(name) and is_subdomain(f"a-{visible.lower()}-a"):
        return None
    message = f"groupName {code(name)} cannot be a part of a pod's name and labels, so its pods are refused"
    return Problem(group.name, message, "use at most 63 letters, digits and `-`, with no `-` at either end")
