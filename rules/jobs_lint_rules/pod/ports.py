"""Container ports, probes and lifecycle hooks."""

import re
from collections.abc import Iterator

from jobs_lint.models.pod import Container, Pod
from jobs_lint.rule import Node, Problem, Severity, code, rule
from jobs_lint_rules._tables import Rows, Table, at_least, between, exactly_one, matching, must, one_of, required, under

_PROBES = ("livenessProbe", "readinessProbe", "startupProbe")


def _is_port_name(name: str) -> bool:
    return bool(matching(r"[a-z0-9]+(-[a-z0-9]+)*", 15)(name) and re.search("[a-z]", name))


_NAME_ADVICE = "use at most 15 lower-case letters, digits and single `-`, with at least one letter"
_PORTS = Table(
    {
        "*.name": must(_is_port_name, "is not a valid port name", _NAME_ADVICE),
        "*.containerPort": between(1, 65535),
        "*.hostPort": between(0, 65535),
        "*.protocol": one_of("TCP", "UDP", "SCTP"),
    }
)
_PORT = must(
    lambda port: _is_port_name(port) if isinstance(port, str) else 0 < port < 65536,
    "is neither a port number nor a port name",
    "use 1 to 65535 without quotes, or the name of a port",
    even_empty=True,
)
_HANDLER: Rows = {
    "exec.command": required,
    "httpGet|tcpSocket.port": _PORT,
    "httpGet.scheme": one_of("HTTP", "HTTPS"),
    "httpGet.httpHeaders.*.name": must(
        matching(r"[-A-Za-z0-9]+"), "is not a header name", "use letters, digits and `-`", even_empty=True
    ),
    "grpc.port": between(1, 65535),
}
_CHECKS = Table(
    under(
        "|".join(_PROBES),
        {
            "": exactly_one("exec", "httpGet", "tcpSocket", "grpc"),
            "initialDelaySeconds|timeoutSeconds|periodSeconds|failureThreshold": at_least(0),
            **_HANDLER,
        },
    ),
    under("lifecycle.postStart|preStop", {"": exactly_one("exec", "httpGet", "tcpSocket", "sleep"), **_HANDLER}),
    {
        "livenessProbe|startupProbe.successThreshold": must(
            lambda count: count in (0, 1), "must be 1 here", "remove it"
        ),
        "livenessProbe|startupProbe.terminationGracePeriodSeconds": at_least(1),
        "readinessProbe.successThreshold": at_least(0),
        "readinessProbe.terminationGracePeriodSeconds": must(
            lambda _: False, "is not allowed on readiness", "remove it"
        ),
        "lifecycle.postStart|preStop.sleep.seconds": at_least(0),
    },
)


@rule(Severity.ERROR)
def invalid_port(pod: Pod) -> Iterator[Problem]:
    """A container's port is not valid.

    The pod is refused. A port's name has at most 15 characters, each host port is used once, and on the host
    network a host port equals its container port.
    """
    taken: dict[tuple[object, str, str], Node] = {}
    for container in pod.all_containers:
        if not (ports := container.node["ports"]):
            continue
        yield from _PORTS.problems(ports)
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


@rule(Severity.ERROR)
def invalid_probe(container: Container) -> Iterator[Problem]:
    """A probe or a lifecycle hook is not valid.

    The pod is refused. Each has exactly one handler, and an init container may have them only if it is a
    sidecar.
    """
    given = [container.node[name] for name in (*_PROBES, "lifecycle") if name in container.node.fields]
    if container.is_init and container.node["restartPolicy"].absent:
        for check in filter(None, given):
            advice = "remove it, or make this a sidecar with `restartPolicy: Always`"
            yield Problem(check, f"an init container cannot have {code(check.name)}", advice)
    elif given:
        yield from _CHECKS.problems(container.node)
        grace = container.pod.spec["terminationGracePeriodSeconds"]
        longest = 30 if grace.absent else grace.integer
        for seconds in (hook.get("sleep", "seconds") for hook in container.node["lifecycle"].entries):
            if longest is not None and not container.pod.partial and (seconds.integer or 0) > max(longest, 0):
                message = f"the hook sleeps {seconds.text} s, past the grace period of {longest} s"
                yield Problem(seconds, message, "raise terminationGracePeriodSeconds", {grace: "here"} if grace else {})
