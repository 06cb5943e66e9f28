"""What ray.io/v1alpha1 has less of, and asks more of, than ray.io/v1."""

from collections.abc import Iterator

from jobs_lint.kinds.ray.jobs import RayJob
from jobs_lint.kinds.ray.objects import RayCluster, RayObject
from jobs_lint.rule import Node, Problem, SetValue, Severity, code, safe_fix
from jobs_lint_rules.groups import ADMISSION

# v1alpha1 no longer changes, so these lists are whole.
_OF_A_JOB = (
    *("clusterSelector", "entrypoint", "entrypointNumCpus", "entrypointNumGpus", "entrypointResources", "jobId"),
    *("metadata", "rayClusterSpec", "runtimeEnvYAML", "shutdownAfterJobFinishes", "submitterPodTemplate", "suspend"),
    "ttlSecondsAfterFinished",
)
_OF_A_SERVICE = (
    *("deploymentUnhealthySecondThreshold", "rayClusterConfig", "serveConfigV2", "serveService"),
    "serviceUnhealthySecondThreshold",
)
_OF_A_CLUSTER = (
    *("autoscalerOptions", "enableInTreeAutoscaling", "headGroupSpec", "headServiceAnnotations", "rayVersion"),
    *("suspend", "workerGroupSpecs"),
)
_OF_THE_AUTOSCALER = (
    *("env", "envFrom", "idleTimeoutSeconds", "image", "imagePullPolicy", "resources", "securityContext"),
    *("upscalingMode", "volumeMounts"),
)
_OF_THE_HEAD = ("enableIngress", "headService", "rayStartParams", "serviceType", "template")
_OF_WORKERS = ("groupName", "maxReplicas", "minReplicas", "rayStartParams", "replicas", "scaleStrategy", "template")


@ADMISSION.rule(Severity.ERROR)
def outgrown_api_version(item: RayObject) -> Iterator[Problem]:
    """An object at `ray.io/v1alpha1` is written for `ray.io/v1`.

    The old version is still served, but has none of the later fields, and requires `rayStartParams` in each group
    and `entrypoint` in a job. kubectl refuses the object. The fix changes the version, which takes all the old fields.
    """
    version = item.node["apiVersion"]
    if version.text != "ray.io/v1alpha1":
        return
    advice, fix = "use `ray.io/v1`", safe_fix(SetValue(version, "ray.io/v1"))
    needed = [group.parameters for group in item.cluster.groups if group.node]
    needed += [item.spec["entrypoint"]] if isinstance(item, RayJob) and item.spec else []
    if later := next(_later_fields(item), None):
        message = f"{code(version.text)} has no field {code(later.name)}"
        yield Problem(version, message, advice, {later.key: "set here"}, fix=fix)
    elif (missing := next((node for node in needed if node.absent), None)) is not None:
        message = f"{code(version.text)} requires {code(missing.name)}"
        yield Problem(version, message, advice, {missing: "missing here"}, fix=fix)


def _later_fields(item: RayObject) -> Iterator[Node]:
    cluster = item.cluster
    places = [
        (cluster.node, _OF_A_CLUSTER),
        (cluster.options.autoscaler, _OF_THE_AUTOSCALER),
        (cluster.head.node, _OF_THE_HEAD),
        *((group.node, _OF_WORKERS) for group in cluster.workers),
    ]
    if not isinstance(item, RayCluster):
        places.insert(0, (item.spec, _OF_A_JOB if isinstance(item, RayJob) else _OF_A_SERVICE))
    in_no_version = {problem.node.start for problem in item.schema_problems.unknown_fields}
    later = (entry for node, known in places for entry in node.entries if entry and entry.name not in known)
    return (entry for entry in later if entry.key.start not in in_no_version)
