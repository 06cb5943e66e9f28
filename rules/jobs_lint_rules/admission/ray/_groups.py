"""What the controller asks of each group."""

from collections.abc import Iterator

from jobs_lint.kinds.ray.clusters import ClusterSpec
from jobs_lint.kinds.ray.groups import RayGroup, Workers
from jobs_lint.rule import Problem, code
from jobs_lint_rules._bounds import crossed_bounds
from jobs_lint_rules._names import label_problems
from jobs_lint_rules._tables import is_empty
from jobs_lint_rules.admission.ray._problems import NOT_NEGATIVE, by_release, clash

_RESOURCE_PARAMETERS = ("num-cpus", "num-gpus", "memory", "resources")


def group_problems(cluster: ClusterSpec) -> Iterator[Problem]:
    for group in cluster.groups:
        if is_empty(listed := group.template.spec["containers"]):
            advice = "add Ray's under `template.spec.containers`"
            yield Problem(listed, f"{group.label} has no containers", advice)
        yield from _rays_own_fields(group)
    if cluster.targets.kuberay >= (1, 6):
        yield from (by_release(problem) for group in cluster.workers for problem in _bounds(group))


def _rays_own_fields(group: RayGroup) -> Iterator[Problem]:
    resources, parameters = group.node["resources"], group.parameters
    given = next((parameters[name] for name in _RESOURCE_PARAMETERS if parameters[name].text), None)
    if given and any(resources.entries):
        what = f"the parameter {code(given.name)} beside the group's `resources`"
        yield clash(given.key, resources, what, "move it into `resources`")
    if group.targets.kuberay >= (1, 5) and (labels := parameters["labels"]):
        message = "KubeRay refuses `labels` as a start parameter"
        yield by_release(Problem(labels.key, message, "write them as a mapping under the group's own `labels`"))
    yield from label_problems(group.node["labels"])


def _bounds(group: Workers) -> Iterator[Problem]:
    negative = [problem for name in ("minReplicas", "maxReplicas") if (problem := NOT_NEGATIVE(group.node[name]))]
    yield from negative
    if not negative and group.least and group.most and group.least.value > group.most.value:
        yield crossed_bounds(group.least, group.most)
