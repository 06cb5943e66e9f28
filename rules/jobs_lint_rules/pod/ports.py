"""Container ports."""

from collections.abc import Iterator

from jobs_lint.kubernetes.names import is_port_name
from jobs_lint.kubernetes.pods import Pod
from jobs_lint.rule import Node, Problem, Severity
from jobs_lint_rules._tables import (
    Table,
    between,
    must,
    one_of,
)
from jobs_lint_rules.groups import POD

_NAME_ADVICE = "use at most 15 lower-case letters, digits and single `-`, with at least one letter"
_PORTS = Table(
    "Container",
    {
        "ports.*.name": must(is_port_name, "is not a valid port name", _NAME_ADVICE),
        "ports.*.containerPort": between(1, 65535),
        "ports.*.hostPort": between(0, 65535),
        "ports.*.protocol": one_of("TCP", "UDP", "SCTP"),
    },
)


@POD.rule(Severity.ERROR)
def invalid_port(pod: Pod) -> Iterator[Problem]:
    """A container's port is not valid.

    The pod is refused. A port's name has at most 15 characters, each host port is used once, and on the host
    network a host port equals its container port.
    """
    for container in pod.all_containers:
        yield from _PORTS.problems(container.node)
    yield from _host_port_problems(pod)


def _host_port_problems(pod: Pod) -> Iterator[Problem]:
    host_network = pod.spec["hostNetwork"]
    on_host = host_network.value is True
    taken: dict[tuple[int, str, str], Node] = {}
    for port in (port for container in pod.containers for port in container.node["ports"]):
        inner, outer = port["containerPort"], port["hostPort"]
        if on_host and outer.integer and inner.integer and outer.integer != inner.integer:
            message = f"on the host network, hostPort {outer.text} must equal containerPort {inner.text}"
            yield Problem(outer, message, "remove hostPort", {host_network: "set here"})
            continue
        used = inner if on_host and not outer.integer else outer
        if not used.integer or port.open:
            continue
        first = taken.setdefault((used.integer, port["protocol"].text or "TCP", port["hostIP"].text), used)
        if first is not used:
            yield Problem(used, f"host port {used.text} is used twice", "change one", {first: "first used here"})
