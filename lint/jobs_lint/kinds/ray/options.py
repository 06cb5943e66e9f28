"""The settings of a cluster that change all its pods."""

from typing import NamedTuple

from jobs_lint.syntax.nodes import Node


def is_on(switch: Node) -> bool | None:
    """A boolean field, or an annotation that stands for one. None if it is unknown."""
    return None if switch.unknown else switch.value is True or switch.text.lower() == "true"


def has_value(node: Node, text: str) -> bool | None:
    return None if node.unknown else node.text == text


class Options(NamedTuple):
    """None means unknown."""

    spec: Node
    annotations: Node  # those that the RayCluster gets
    hosts_submitter: bool

    @property
    def autoscaling(self) -> Node:
        return self.spec["enableInTreeAutoscaling"]

    @property
    def autoscaler(self) -> Node:
        return self.spec["autoscalerOptions"]

    @property
    def collector(self) -> Node:
        return self.spec.get("historyServerOptions", "collectorOptions")

    @property
    def autoscales(self) -> bool | None:
        return is_on(self.autoscaling)

    @property
    def has_autoscaler_v2(self) -> bool | None:
        return self.autoscales and has_value(self.autoscaler["version"], "v2")

    @property
    def has_collector(self) -> bool | None:
        return None if self.collector.unknown else bool(self.collector)

    @property
    def has_tls(self) -> bool | None:
        return is_on(self.spec.get("tlsOptions", "enabled"))

    @property
    def has_rocksdb(self) -> bool | None:
        return has_value(self.spec.get("gcsFaultToleranceOptions", "backend"), "rocksdb")

    @property
    def has_kubernetes_tokens(self) -> bool | None:
        return is_on(self.spec.get("authOptions", "enableK8sTokenAuth"))
