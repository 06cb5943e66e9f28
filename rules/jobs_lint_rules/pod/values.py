"""The rest of a pod: names, enums, ranges, DNS and host settings."""

from collections.abc import Iterator

from jobs_lint.kinds.training_operator.jobs import RESTART_POLICIES, OperatorJob, Replica
from jobs_lint.kubernetes.names import is_subdomain
from jobs_lint.kubernetes.pods import Container, Pod
from jobs_lint.rule import Node, Problem, Severity, code
from jobs_lint_rules._names import (
    DNS_LABEL,
    IP,
    LABEL_KEY,
    NONEMPTY_SUBDOMAIN,
    SUBDOMAIN,
    UNPADDED,
    annotations,
    label_problems,
)
from jobs_lint_rules._tables import (
    Table,
    at_most_items,
    between,
    exactly_one,
    forbidden,
    forbids,
    is_empty,
    must,
    needs,
    one_of,
    repeats,
    required,
    when,
)
from jobs_lint_rules.groups import POD

_REPLICA_RESTART_POLICY = one_of(*RESTART_POLICIES)
_CONTAINER_RESTART_POLICY = one_of("Always", "OnFailure", "Never", even_empty=True)


def _distinct_resources(policies: Node) -> Problem | None:
    for name, first in repeats(item["resourceName"] for item in policies):
        return Problem(name, f"{code(name.text)} has two resize policies", "remove one", {first: "the first"})
    return None


def _is_search_domain(name: str) -> bool:
    return name == "." or is_subdomain(name.removesuffix(".").replace("_", "a"))


_POD = Table(
    "PodSpec",
    {
        "serviceAccountName": SUBDOMAIN,
        "runtimeClassName": NONEMPTY_SUBDOMAIN,
        "hostname|subdomain": DNS_LABEL,
        "activeDeadlineSeconds": between(1, 2**31 - 1),
        "dnsPolicy": one_of("ClusterFirst", "ClusterFirstWithHostNet", "Default", "None"),
        "dnsConfig.nameservers": at_most_items(3),
        "dnsConfig.nameservers.*": IP,
        "dnsConfig.searches": at_most_items(32),
        "dnsConfig.searches.*": must(
            _is_search_domain, "is not a domain", "use a lower-case domain name", even_empty=True
        ),
        "dnsConfig.options.*.name": required,
        "hostAliases.*.ip": (required, IP),
        "hostAliases.*.hostnames.*": NONEMPTY_SUBDOMAIN,
        "readinessGates.*.conditionType": LABEL_KEY,
        "os.name": (required, one_of("linux", "windows")),
        "resourceClaims.*.name": (required, DNS_LABEL),
        "resourceClaims.*.resourceClaimName|resourceClaimTemplateName": NONEMPTY_SUBDOMAIN,
        "ephemeralContainers.*.name": forbidden("cannot be added to a new pod", "remove ephemeralContainers"),
    },
)
# These are no rows, since a problem with the whole spec would hide the rest of the table.
_COMBINATIONS = (
    needs("dnsConfig.nameservers", when("dnsPolicy", "None")),
    forbids("shareProcessNamespace", when("hostPID", True)),
    forbids("hostNetwork", when("hostUsers", False)),
    forbids("hostPID", when("hostUsers", False)),
    forbids("hostIPC", when("hostUsers", False)),
)
_CLAIM_SOURCE = exactly_one("resourceClaimName", "resourceClaimTemplateName", "source")
_CONTAINER = Table(
    "Container",
    {
        "image": UNPADDED,
        "name": DNS_LABEL,
        "imagePullPolicy": one_of("Always", "IfNotPresent", "Never"),
        "terminationMessagePolicy": one_of("File", "FallbackToLogsOnError"),
        "resizePolicy": _distinct_resources,
        "resizePolicy.*.resourceName": one_of("cpu", "memory", even_empty=True),
        "resizePolicy.*.restartPolicy": one_of("NotRequired", "RestartContainer", even_empty=True),
    },
)


@POD.rule(Severity.ERROR)
def invalid_pod_value(pod: Pod) -> Iterator[Problem]:
    """A name, enum or number in a pod template is not valid.

    The job is stored, and its pods are refused. This covers what the other `pod` rules do not: container names,
    pull and restart policies, labels and annotations, deadlines, and DNS and host settings.
    """
    spec = pod.spec
    yield from _POD.problems(spec)
    yield from label_problems(pod.labels)
    found = [
        annotations(pod.metadata["annotations"]),
        _old_service_account(spec),
        *(check(spec) for check in _COMBINATIONS),
        *map(_claim_source, spec["resourceClaims"]),
    ]
    yield from filter(None, found)


def _old_service_account(spec: Node) -> Problem | None:
    """`serviceAccount` is only a fallback for `serviceAccountName`."""
    return SUBDOMAIN(spec["serviceAccount"]) if is_empty(spec["serviceAccountName"]) else None


def _claim_source(claim: Node) -> Problem | None:
    if not claim or any(entry.value == "" for entry in claim.entries):  # the table reports an empty name
        return None
    return _CLAIM_SOURCE(claim)


@invalid_pod_value.also
def _of_container(container: Container) -> Iterator[Problem]:
    yield from _CONTAINER.problems(container.node)
    if container.name.value == "":
        yield Problem(container.name, "the container's name is empty", "give it a name")
    if problem := _own_restart_policy(container):
        yield problem


def _own_restart_policy(container: Container) -> Problem | None:
    policy = container.node["restartPolicy"]
    if not policy or container.is_sidecar:
        return None
    # From Kubernetes 1.35 any container may have its own policy.
    if container.targets.kubernetes >= (1, 35):
        return _CONTAINER_RESTART_POLICY(policy)
    advice = "set the policy on the replica or the pod instead"
    if container.targets.kubernetes == (1, 34):  # the feature is there but off, so the pod is not refused
        message = "Kubernetes 1.34 drops a container's restartPolicy, except `Always` on an init container"
        return Problem(policy, message, advice, severity=Severity.WARNING)
    return Problem(policy, "only an init container may have a restartPolicy, and only `Always`", advice)


@invalid_pod_value.also
def _of_replica(replica: Replica) -> Iterator[Problem]:
    if isinstance(replica.job, OperatorJob) and (problem := _REPLICA_RESTART_POLICY(replica.node["restartPolicy"])):
        yield problem
