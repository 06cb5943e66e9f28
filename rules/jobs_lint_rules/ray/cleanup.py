"""What becomes of a job's cluster."""

from collections.abc import Iterator

from jobs_lint.kinds.ray.jobs import HTTP_MODE, INTERACTIVE_MODE, RayCronJob, RayJob
from jobs_lint.rule import Problem, Severity, code, plural
from jobs_lint_rules.groups import RAY

_SHUTDOWN = "shutdownAfterJobFinishes"


@RAY.rule(Severity.WARNING)
def cluster_outlives_job(job: RayJob) -> Iterator[Problem]:
    """A RayJob's cluster keeps running, with its GPUs, after the job has finished.

    KubeRay deletes it only with `shutdownAfterJobFinishes` or a deletion strategy. `ttlSecondsAfterFinished` then
    leaves time to read the logs. To keep the cluster on purpose, write `shutdownAfterJobFinishes: false`. A RayCronJob
    is reported even so: it has no limit on its history, and each run leaves one more cluster.
    """
    spec, is_repeated = job.job_spec, isinstance(job, RayCronJob)
    shutdown = spec[_SHUTDOWN]
    if not job.creates_cluster or not (shutdown.absent or (is_repeated and shutdown.value is False)):
        return
    if not all(spec[name].absent for name in ("deletionStrategy", "deletionPolicy")) or job.selects_cluster is None:
        return
    if spec["suspend"].value is True or spec["ttlSecondsAfterFinished"].integer:  # the controller refuses those
        return
    gpus = sum(group.count.value * group.pod.gpus.value for group in job.groups if group.count and group.pod.gpus)
    kept = f", with {plural(gpus, 'GPU')}" if gpus else ""
    message = "each run leaves its cluster running" if is_repeated else "the cluster keeps running after the job"
    advice = f"set `{_SHUTDOWN}: true`" + ("" if is_repeated else ", or `false` to keep it on purpose")
    yield Problem(shutdown or job.cluster.node, message + kept, advice)


@RAY.rule(Severity.WARNING)
def ignored_ray_field(job: RayJob) -> Iterator[Problem]:
    """Another field of a RayJob makes KubeRay ignore this one.

    With `clusterSelector`, no cluster is made from `rayClusterSpec` and none is shut down. `HTTPMode` and
    `InteractiveMode` have no submitter, and in the latter the user submits the job, so `entrypoint` never runs.
    """
    spec = job.job_spec
    selector, mode = spec["clusterSelector"], spec["submissionMode"]
    if job.selects_cluster and job.cluster.node:
        message = "the job runs on the cluster that it selects, so none is made from this"
        yield Problem(job.cluster.node, message, "remove it, or `clusterSelector`", {selector: "set here"})
    elif job.selects_cluster and spec[_SHUTDOWN].value is True:
        message = "KubeRay never shuts down a cluster that the job only selects"
        yield Problem(spec[_SHUTDOWN].key, message, "remove it, with any time to live", {selector: "set here"})
    ignored = {HTTP_MODE: ["submitterPodTemplate"], INTERACTIVE_MODE: ["submitterPodTemplate", "entrypoint"]}
    for field in (spec[name] for name in ignored.get(mode.text, ())):
        if field.text or field.fields:
            message = f"{code(mode.text)} makes no use of {code(field.name)}"
            yield Problem(field.key, message, "remove it, or use `K8sJobMode`", {mode: "set here"})
