"""What the controller asks of a RayService, beyond its cluster."""

import re
from collections.abc import Iterator

from jobs_lint.kinds.ray.objects import RayService
from jobs_lint.rule import Node, Problem, Severity, code
from jobs_lint.views.numbers import number_at
from jobs_lint_rules._tables import between, one_of, required
from jobs_lint_rules.admission.ray._problems import POSITIVE, by_release, clash
from jobs_lint_rules.groups import ADMISSION

_INCREMENTAL = "NewClusterWithIncrementalUpgrade"
_DURATION = r"\+?(?:\d+|(?:(?:\d+(?:\.\d*)?|\.\d+)(?:[nuµμm]?s|m|h))+)"
_PERCENTAGE = between(0, 100)


@ADMISSION.rule(Severity.ERROR)
def invalid_ray_service(service: RayService) -> Iterator[Problem]:
    """KubeRay refuses a RayService.

    The object passes a server's dry run, and the controller then stops with an event. The head's Service may not be
    given a name, the timeout in an annotation must be a positive duration, and an incremental upgrade needs
    autoscaling and options of its own.
    """
    release, upgrade = service.targets.kuberay, service.spec.get("upgradeStrategy", "type")
    if (name := service.cluster.head.node.get("headService", "metadata", "name")).text:
        message = "KubeRay refuses a name for the head's Service, since each of a RayService's clusters has one"
        yield Problem(name, message, "remove it")
    timeout = service.metadata.get("annotations", "ray.io/initializing-timeout")
    if release >= (1, 5) and timeout.text and not _is_positive_duration(timeout.text):
        advice = "write seconds, or a duration such as `30m` or `1h`"
        yield by_release(Problem(timeout, f"the timeout {code(timeout.text)} is not a positive duration", advice))
    types = ("NewCluster", "None", *([_INCREMENTAL] if release >= (1, 5) else []))
    if upgrade and (problem := one_of(*types, even_empty=True)(upgrade)):
        yield by_release(problem) if upgrade.text == _INCREMENTAL else problem
    elif upgrade.text == _INCREMENTAL:
        yield from _incremental_upgrade(service, upgrade)


def _is_positive_duration(text: str) -> bool:
    return bool(re.fullmatch(_DURATION, text, re.ASCII) and re.search("[1-9]", text))


def _incremental_upgrade(service: RayService, upgrade: Node) -> Iterator[Problem]:
    if service.cluster.options.autoscales is False:
        advice = "set `enableInTreeAutoscaling: true` in the cluster, or use `NewCluster`"
        yield clash(upgrade, service.cluster.options.autoscaling, "an incremental upgrade without autoscaling", advice)
    options = service.spec.get("upgradeStrategy", "clusterUpgradeOptions")
    if problem := required(options):
        yield problem
        return
    found = [
        *(_PERCENTAGE(options[name]) for name in ("maxSurgePercent", "stepSizePercent")),
        POSITIVE(options["intervalSeconds"]),
        required(options["gatewayClassName"]),
    ]
    yield from filter(None, found)
    surge, step = number_at(options["maxSurgePercent"], 100), number_at(options["stepSizePercent"])
    if service.targets.kuberay >= (1, 7) and not any(found) and surge and step and step.value > surge.value:
        message = f"stepSizePercent {step.value} is above maxSurgePercent {surge.value}"
        yield by_release(Problem(step.node, message, "lower it", {surge.node: "the surge"}))
