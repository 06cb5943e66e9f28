"""Probes and lifecycle hooks."""

from collections.abc import Iterator

from jobs_lint.kubernetes.names import is_port_name
from jobs_lint.kubernetes.pods import Container
from jobs_lint.rule import Problem, Severity, code
from jobs_lint_rules._tables import Rows, Table, at_least, between, exactly_one, matching, must, one_of, required, under
from jobs_lint_rules.groups import POD

_PROBES = ("livenessProbe", "readinessProbe", "startupProbe")


_PORT = must(
    lambda port: is_port_name(port) if isinstance(port, str) else 0 < port < 65536,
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
    "Container",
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


@POD.rule(Severity.ERROR)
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
