"""What a template may not have, because the operator adds it."""

from collections.abc import Iterator

from jobs_lint.kinds.ray.completion import METRICS_PORT
from jobs_lint.kinds.ray.containers import GCS_WAITER
from jobs_lint.kinds.ray.groups import Head, RayGroup
from jobs_lint.kinds.ray.ports import service_ports
from jobs_lint.rule import Node, Problem, Severity, code
from jobs_lint_rules.groups import ADMISSION


@ADMISSION.rule(Severity.ERROR)
def reserved_by_kuberay(group: RayGroup) -> Iterator[Problem]:
    """A container or a port is the same as one that KubeRay adds.

    The pod or the head's Service then has it twice, and is refused. Workers get the init container `wait-gcs-ready`,
    and the head may get `autoscaler` and `ray-job-submitter`. Unless Ray's container names a port `metrics`, that
    name is given to port 8080. The ports of a `headService` are added to the head's own, and replace none.
    """
    added = {node["name"].text for node in group.added_containers}
    for container in (*group.template.spec["initContainers"], *group.template.spec["containers"]):
        if (name := container["name"]).text in added:
            advice = "rename it, or remove it"
            if name.text == GCS_WAITER:
                advice += "; an operator that runs with `ENABLE_INIT_CONTAINER_INJECTION=false` adds none"
            yield Problem(name, f"KubeRay adds a second container {code(name.text)}, so the pod is refused", advice)
    if not group.is_head and group.template.spec["hostNetwork"].value is True:
        yield from _on_the_metrics_port(group)


def _on_the_metrics_port(group: RayGroup) -> Iterator[Problem]:
    own = group.container.node["ports"] if group.container else None
    if own is None or own.open or any(port["name"].unknown or port["name"].text == "metrics" for port in own):
        return
    for port in (port for container in group.template.containers for port in container.node["ports"]):
        if port["containerPort"].value == METRICS_PORT and _is_tcp(port):
            yield _metrics_problem(port["containerPort"], "the pod")


def _is_tcp(port: Node) -> bool:
    return port["protocol"].absent or port["protocol"].text == "TCP"


def _metrics_problem(number: Node, refused: str) -> Problem:
    message = f"KubeRay adds port {METRICS_PORT} again as `metrics`, so {refused} is refused"
    return Problem(number, message, "name it `metrics` if it is Ray's port for those, or else use another number")


@reserved_by_kuberay.also
def _in_the_service(head: Head) -> Iterator[Problem]:
    ports = service_ports(head)
    if ports is None:
        return
    own = head.container.node["ports"] if head.container else ()
    on_metrics = [port["containerPort"] for port in own if port["containerPort"].value == METRICS_PORT]
    if on_metrics and not any(port["name"].text == "metrics" for port in own):
        yield _metrics_problem(on_metrics[0], "the head's Service")
    elif head.template.spec["hostNetwork"].value is True:
        yield from _on_the_metrics_port(head)
    for port in head.node.get("headService", "spec", "ports"):
        name, number = port["name"], port["port"]
        if name.text in ports or (number and number.value in ports.values() and _is_tcp(port)):
            repeated = name if name.text in ports else number
            message = f"KubeRay adds port {code(repeated.text)} to this Service again, so it is refused"
            yield Problem(
                repeated, message, "remove it here: the ports of the head's container are added by themselves"
            )
