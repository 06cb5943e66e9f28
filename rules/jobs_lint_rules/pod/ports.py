"""Container ports."""

from collections.abc import Iterator

from jobs_lint.kubernetes.names import is_port_name
from jobs_lint.kubernetes.pods import Pod
from jobs_lint.rule import Node, Problem, Severity
from jobs_lint_rules._tables import Table, between, must, one_of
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
    taken: dict[tuple[object, str, str], Node] = {}
    for container in pod.all_containers:
        if not (ports := container.node["ports"]):
            continue
        yield from _PORTS.problems(container.node)
        on_host = pod.spec["hostNetwork"].value is True
        for port in ports if not container.is_init else ():
            inner, outer = port["containerPort"], port["hostPort"]
            if on_host and outer.integer and inner.integer and outer.integer != inner.integer:
                message = f"on the host network, hostPort {outer.text} must equal containerPort {inner.text}"
                yield Problem(outer, message, "remove hostPort", {pod.spec["hostNetwork"]: "set here"})
            elif (used := outer if outer.integer or not on_host else inner).integer and not port.open:
                first = taken.setdefault((used.value, port["protocol"].text or "TCP", port["hostIP"].text), used)
                if first is not used:
                    yield Problem(
                        used, f"host port {used.text} is used twice", "change one", {first: "first used here"}
                    )
