"""The checks of any cluster. Each subject has a module of its own."""

from collections.abc import Iterator

from jobs_lint.kinds.ray.jobs import RayJob
from jobs_lint.kinds.ray.objects import RayCluster, RayObject
from jobs_lint.rule import Problem, Severity
from jobs_lint_rules.admission.ray._autoscaling import autoscaling_problems
from jobs_lint_rules.admission.ray._children import child_problems
from jobs_lint_rules.admission.ray._collector import collector_problems
from jobs_lint_rules.admission.ray._fault_tolerance import fault_tolerance_problems
from jobs_lint_rules.admission.ray._groups import group_problems
from jobs_lint_rules.admission.ray._security import security_problems
from jobs_lint_rules.groups import ADMISSION


@ADMISSION.rule(Severity.ERROR)
def invalid_ray_cluster(item: RayObject) -> Iterator[Problem]:
    """KubeRay refuses a cluster's spec, by itself or in a job or a service.

    The object passes a server's dry run, and the controller then stops with an event. This covers the groups' names,
    containers, bounds, resources and labels, the autoscaler, fault tolerance, token authentication, TLS, network
    policies and the history collector, as each release checks them. A feature gate that the spec needs is taken to
    be on.
    """
    cluster = item.cluster
    if not cluster.node:
        if item.spec.absent and not isinstance(item, RayJob):
            yield Problem(item.spec, f"the {item.kind} has no `spec`", "describe at least its head")
        return
    yield from group_problems(cluster)
    yield from autoscaling_problems(cluster)
    yield from fault_tolerance_problems(cluster)
    yield from security_problems(cluster)
    yield from collector_problems(cluster)
    if item.creates_cluster:
        yield from child_problems(item)
    if not isinstance(item, RayCluster):
        yield from _only_for_a_cluster(item)


def _only_for_a_cluster(item: RayObject) -> Iterator[Problem]:
    spec = item.cluster.node
    if item.creates_cluster and (upgrade := spec.get("upgradeStrategy", "type")):
        message = f"KubeRay refuses an upgradeStrategy in the cluster of a {item.kind}"
        yield Problem(spec["upgradeStrategy"], message, "remove it", {upgrade: "its type"})
    if item.cluster.options.has_kubernetes_tokens:
        message = f"KubeRay refuses Kubernetes' tokens in the cluster of a {item.kind}"
        yield Problem(spec.get("authOptions", "enableK8sTokenAuth"), message, "remove it, to use Ray's own token")
