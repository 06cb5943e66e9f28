"""The ports that a pod takes on its node."""

from typing import NamedTuple

from jobs_lint.kubernetes.workloads import PodGroup
from jobs_lint.syntax.nodes import Node


class HostPort(NamedTuple):
    number: int
    node: Node  # `hostPort`, or the `hostNetwork` that makes every port one
    protocol: str = "TCP"
    address: str = ""  # empty for all of the node's

    def clashes_with(self, other: "HostPort") -> bool:
        shares_address = self.address == other.address or not (self.address and other.address)
        return shares_address and (self.number, self.protocol) == (other.number, other.protocol)


def host_ports(group: PodGroup) -> list[HostPort]:
    """Those that are known. The scheduler counts a sidecar's too, from a release on, and they are left out."""
    network = group.pod.spec["hostNetwork"]
    is_on_host = network.value is True
    found = []
    for container in group.pod.containers:
        for port in container.node["ports"]:
            number, place = (port["containerPort"], network) if is_on_host else (port["hostPort"], port["hostPort"])
            if number.integer and not (port["protocol"].unknown or port["hostIP"].unknown):
                address = "" if port["hostIP"].text == "0.0.0.0" else port["hostIP"].text
                found.append(HostPort(number.integer, place, port["protocol"].text or "TCP", address))
        if is_on_host and (added := group.added_port(container)):
            found.append(HostPort(added, network))
    return found
