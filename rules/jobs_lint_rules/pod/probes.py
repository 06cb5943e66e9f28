"""Probes and lifecycle hooks."""

from collections.abc import Iterator

from jobs_lint.kubernetes.names import is_port_name
from jobs_lint.kubernetes.pods import Container
from jobs_lint.rule import Problem, Severity, code
from jobs_lint_rules._tables import (
    Rows,
    Table,
    at_least,
    between,
    exactly_one,
    forbidden,
    matching,
    must,
    one_of,
    required,
    under,
)
from jobs_lint_rules.groups import POD

_PROBES = ("livenessProbe", "readinessProbe", "startupProbe")
_DEFAULT_GRACE_SECONDS = 30


def _is_port(port: str | int) -> bool:
    return is_port_name(port) if isinstance(port, str) else 1 <= port <= 65535


_PORT = must(
    _is_port,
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
}
_PROBES_AND_HOOKS = Table(
    "Container",
    under(
        "|".join(_PROBES),
        {
            "": exactly_one("exec", "httpGet", "tcpSocket", "grpc"),
            "initialDelaySeconds|timeoutSeconds|periodSeconds|failureThreshold": at_least(0),
            "grpc.port": between(1, 65535),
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
        "readinessProbe.terminationGracePeriodSeconds": forbidden("is not allowed on readiness", "remove it"),
        "lifecycle.postStart|preStop.sleep.seconds": at_least(0),
    },
)


@POD.rule(Severity.ERROR)
def invalid_probe(container: Container) -> Iterator[Problem]:
    """A probe or a lifecycle hook is not valid.

    The pod is refused. Each has exactly one handler, and an init container may have them only if it is a
    sidecar.
    """
    if container.is_init and container.node["restartPolicy"].absent:
        yield from _sidecar_only_fields(container)
        return
    yield from _PROBES_AND_HOOKS.problems(container.node)
    yield from _sleeps_past_the_grace_period(container)


def _sidecar_only_fields(container: Container) -> Iterator[Problem]:
    for name in (*_PROBES, "lifecycle"):
        if field := container.node[name]:
            advice = "remove it, or make this a sidecar with `restartPolicy: Always`"
            yield Problem(field, f"an init container cannot have {code(name)}", advice)


def _sleeps_past_the_grace_period(container: Container) -> Iterator[Problem]:
    grace = container.pod.spec["terminationGracePeriodSeconds"]
    longest = _DEFAULT_GRACE_SECONDS if grace.absent else grace.integer
    if longest is None or container.pod.partial:
        return
    for hook in container.node["lifecycle"].entries:
        seconds = hook.get("sleep", "seconds")
        if seconds.integer and seconds.integer > max(longest, 0):
            message = f"the hook sleeps {seconds.text} s, past the grace period of {longest} s"
            yield Problem(seconds, message, "raise terminationGracePeriodSeconds", {grace: "here"} if grace else {})
