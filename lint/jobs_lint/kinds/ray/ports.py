"""The ports that the operator gives the head's Service."""

from jobs_lint.kinds.ray.completion import METRICS_PORT
from jobs_lint.kinds.ray.groups import RayGroup

DEFAULT_PORTS = {"gcs-server": 6379, "dashboard": 8265, "client": 10001, "serve": 8000}


def service_ports(head: RayGroup) -> dict[str, int | None] | None:
    """By name. Any port that Ray's container declares replaces all the defaults. None if a name is unknown."""
    if not head.container:
        return None
    declared = head.container.node["ports"]
    if declared.open or any(port["name"].unknown for port in declared):
        return None
    own = {
        port["name"].text or f"{port['containerPort'].text}-port": port["containerPort"].integer for port in declared
    }
    return {"metrics": METRICS_PORT, **(own or DEFAULT_PORTS)}
