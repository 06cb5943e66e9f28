"""The head and the worker groups of a cluster."""

from jobs_lint.kinds.ray.commands import Start, start_of
from jobs_lint.kinds.ray.completion import Completion
from jobs_lint.kinds.ray.options import Options, is_on
from jobs_lint.kubernetes.pods import Container, Pod
from jobs_lint.kubernetes.workloads import Injected, PodGroup, PodSet, Variables, Workload
from jobs_lint.syntax.nodes import Node
from jobs_lint.views.numbers import Number, number_at

UNBOUNDED = 2**31 - 1  # the default of maxReplicas
_HEAD_ADDRESS = {"FQ_RAY_IP": Injected(), "RAY_IP": Injected()}
_ALWAYS_SET = ("RAY_CLUSTER_NAME", "RAY_CLOUD_INSTANCE_ID", "KUBERAY_GEN_RAY_START_CMD")
_SET_IF_ABSENT = ("RAY_ADDRESS", "RAY_PORT")


class RayGroup(PodGroup):
    """Its `pod` is as the operator completes it, and its `template` as it is written."""

    is_awaited = False
    is_head = False

    def __init__(self, node: Node, owner: Workload, options: Options, role: str, count: Number | None) -> None:
        self.options, self.parameters = options, node["rayStartParams"]
        self.start: Start | None = start_of(node["template"], options.annotations)  # None if it is unknown
        completion = Completion(node, owner, options, is_head=self.is_head)
        super().__init__(role, count, completion.pod(self.start))
        self.node = node
        self.template: Pod = completion.template(self.pod)
        # Ray's is the first, whatever its name. This is as it is written, or None if it is missing or unknown.
        self.container = Container(self.template.spec["containers"].items[0], self.template) if self.start else None
        self.added_containers = completion.added_containers

    @property
    def label(self) -> str:
        """For messages."""
        return "the head" if self.is_head else f"group `{self.role}`"

    def runs_ray(self, container: Container) -> bool:
        """For a container of the completed pod."""
        return bool(self.start) and container is self.pod.containers[0]

    def injected_variables(self, container: Container, index: int = 0) -> Variables:
        if container.is_init:
            return dict(_HEAD_ADDRESS)
        if not self.runs_ray(container):
            return {}
        names = [*_ALWAYS_SET, *(name for name in _SET_IF_ABSENT if not container.variable(name))]
        if self.targets.kuberay >= (1, 6):
            names.append("RAY_CLUSTER_NAMESPACE")
        variables = dict.fromkeys(names, Injected()) | ({} if self.is_head else _HEAD_ADDRESS)
        group = self.pod.labels["ray.io/group"]
        return variables | {"RAY_NODE_TYPE_NAME": Injected(group.string)}


class Head(RayGroup):
    is_head = True

    def __init__(self, node: Node, owner: Workload, options: Options) -> None:
        super().__init__(node, owner, options, "head", Number(1, node))


class Workers(RayGroup):
    def __init__(self, node: Node, owner: Workload, options: Options) -> None:
        self.name = node["groupName"]
        self.wanted = number_at(node["replicas"], 0)
        self.least, self.most = number_at(node["minReplicas"], 0), number_at(node["maxReplicas"], UNBOUNDED)
        super().__init__(node, owner, options, self.name.text or "workers", _pods(node, self.replicas))

    @property
    def replicas(self) -> Number | None:
        """Within its bounds. Where those cross, the maximum wins."""
        if not (self.wanted and self.least and self.most):
            return None
        return min(max(self.wanted, self.least, key=_value), self.most, key=_value)

    @property
    def largest_count(self) -> Number | None:
        if self.options.autoscales is None:
            return None
        return _pods(self.node, self.most) if self.options.autoscales else self.count

    @property
    def pod_set(self) -> PodSet:
        """Kueue counts `replicas` as it is written, whatever the bounds."""
        return PodSet(self, _pods(self.node, self.wanted), self.template)


def _value(number: Number) -> int:
    return number.value


def _pods(group: Node, replicas: Number | None) -> Number | None:
    is_suspended, hosts = is_on(group["suspend"]), number_at(group["numOfHosts"], 1)
    if is_suspended:
        return Number(0, group["suspend"])
    if is_suspended is None or not (replicas and hosts):
        return None
    return Number(max(replicas.value, 0) * max(hosts.value, 0), replicas.node)
