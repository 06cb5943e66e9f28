"""The operator finds the dashboard and Ray Serve by the names of ports."""

from collections.abc import Iterator

from jobs_lint.kinds.ray.groups import Head
from jobs_lint.kinds.ray.jobs import RayJob
from jobs_lint.kinds.ray.objects import RayService
from jobs_lint.kinds.ray.ports import DEFAULT_PORTS, service_ports
from jobs_lint.rule import Problem, Put, SetValue, Severity, code, safe_fix, unsafe_fix
from jobs_lint.views.numbers import number_at
from jobs_lint_rules.groups import RAY


@RAY.rule(Severity.ERROR)
def missing_ray_port(item: RayJob | RayService) -> Iterator[Problem]:
    """The head declares ports, but none by the name that KubeRay looks for.

    Any port that the head's first container declares replaces all the default ones. Without `dashboard`, a job stays
    `Initializing` and a service is never deployed. A service also needs `serve`, or a `serveService`. The fix names
    the port that has the usual number.
    """
    head = item.cluster.head
    ports = service_ports(head)
    if not item.creates_cluster or ports is None:
        return
    more = head.node.get("headService", "spec", "ports")
    may_be_added = more.open or any(port["name"].unknown or port["name"].text == "dashboard" for port in more)
    is_service = isinstance(item, RayService)
    if "dashboard" not in ports and not may_be_added:
        yield from _missing(
            head, "dashboard", "the service is never deployed" if is_service else "the job never starts"
        )
    takes_prefix = item.targets.kuberay >= (1, 6)
    has_serve = any(name == "serve" or (takes_prefix and name.startswith("serve-")) for name in ports)
    if is_service and not has_serve and item.spec["serveService"].absent:
        yield from _missing(head, "serve", "no Service is made for Ray Serve")


def _missing(head: Head, name: str, outcome: str) -> Iterator[Problem]:
    declared = head.template.containers[0].node["ports"]
    chosen = number_at(head.parameters["dashboard-port"]) if name == "dashboard" else None
    number = chosen.value if chosen else DEFAULT_PORTS[name]
    message = f"the head declares ports and none is named {code(name)}, so {outcome}"
    port = next((port for port in declared if port["containerPort"].value == number), None)
    if not port:
        yield Problem(declared, message, f"add `{{name: {name}, containerPort: {number}}}`")
    elif port["name"].absent:
        fix = safe_fix(Put(port, ("name",), name))
        yield Problem(port["containerPort"], message, f"name this one {code(name)}", fix=fix)
    else:  # a probe or a monitor may use its name
        yield Problem(port["name"], message, f"rename it {code(name)}", fix=unsafe_fix(SetValue(port["name"], name)))
