"""Tokens, TLS and network policies."""

from collections.abc import Iterator

from jobs_lint.kinds.ray.clusters import ClusterSpec
from jobs_lint.kubernetes.names import is_dns_label
from jobs_lint.rule import Node, Problem, code, suggest
from jobs_lint_rules.admission.ray._problems import clash, managed, too_old_a_ray

_TLS_VARIABLES = ("RAY_USE_TLS", "RAY_TLS_SERVER_CERT", "RAY_TLS_SERVER_KEY", "RAY_TLS_CA_CERT")
_UNRESTRICTED = {"DenyAllEgress": "ingressRules", "DenyAllIngress": "egressRules"}


def security_problems(cluster: ClusterSpec) -> Iterator[Problem]:
    if problem := _tokens(cluster):
        yield problem
    if cluster.options.has_tls:
        yield from _tls(cluster)
    if policy := cluster.node["networkPolicy"]:
        yield from _needless_rules(policy)
        yield from _policy_groups(cluster, policy)


def _tokens(cluster: ClusterSpec) -> Problem | None:
    options = cluster.node["authOptions"]
    mode, from_kubernetes, secret = options["mode"], options["enableK8sTokenAuth"], options["secretName"]
    if not cluster.options.has_kubernetes_tokens:
        return too_old_a_ray(cluster.node, mode, (2, 52)) if mode.text == "token" else None
    if not mode.unknown and mode.text != "token":
        return clash(from_kubernetes, mode, "`enableK8sTokenAuth` without `mode: token`", "set that mode")
    if secret.text:
        return clash(secret.key, from_kubernetes, "`secretName` beside `enableK8sTokenAuth`", "keep one of them")
    return too_old_a_ray(cluster.node, from_kubernetes, (2, 55))


def _tls(cluster: ClusterSpec) -> Iterator[Problem]:
    option = cluster.node["tlsOptions"]
    for node in (*(group.container.node for group in cluster.groups if group.container), cluster.options.autoscaler):
        mounts = node["volumeMounts"]
        yield from managed(node["env"], "name", _TLS_VARIABLES, option)
        yield from (
            list(managed(mounts, "name", ("ray-tls",), option))
            or managed(mounts, "mountPath", ("/etc/ray/tls",), option)
        )


def _needless_rules(policy: Node) -> Iterator[Problem]:
    mode = policy["mode"]
    if mode.text not in _UNRESTRICTED:
        return
    for part in (policy["head"], policy["worker"], *policy["workerGroups"]):
        if (rules := part[_UNRESTRICTED[mode.text]]).items:
            what = f"{code(rules.name)} under {code(mode.text)}, which leaves that direction open"
            yield clash(rules, mode, what, "remove them, or use the mode `DenyAll`")


def _policy_groups(cluster: ClusterSpec, policy: Node) -> Iterator[Problem]:
    names = [group.name for group in cluster.workers]
    for name in names:
        if name and not is_dns_label(name.text):
            what = f"groupName {code(name.text)} with a networkPolicy, whose name it becomes a part of"
            yield clash(name, policy, what, "use lower-case letters, digits and `-`")
    if not cluster.lists_every_group or not all(names):
        return
    known = dict.fromkeys(name.text for name in names)
    for name in (item["groupName"] for item in policy["workerGroups"]):
        if name and name.text not in known:
            yield Problem(name, f"there is no worker group {code(name.text)}", suggest(name.text, known) or "remove it")
