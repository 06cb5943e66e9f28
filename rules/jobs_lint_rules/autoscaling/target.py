"""Whether an HPA is aimed at a job that it can scale."""

from collections.abc import Iterator

from jobs_lint.kinds.autoscaler import Autoscaler
from jobs_lint.kinds.training_operator.jobs import KUBEFLOW, KUBEFLOW_V1, TrainingJob
from jobs_lint.kinds.training_operator.pytorch import PyTorchJob
from jobs_lint.kinds.training_operator.records import OPERATOR_JOBS
from jobs_lint.kubernetes.objects import group_of
from jobs_lint.rule import Problem, Put, SetValue, Severity, closest, code, dotted, safe_fix, unsafe_fix
from jobs_lint_rules.groups import AUTOSCALING

_SCALABLE = "only a PyTorchJob, a PaddleJob or a JAXJob can be scaled"


@AUTOSCALING.rule(Severity.ERROR)
def hpa_target_mismatch(hpa: Autoscaler) -> Iterator[Problem]:
    """An HPA's `scaleTargetRef` does not lead to a job that can be scaled.

    The HPA is stored, reports FailedGetScale, and does nothing. A wrong API group, a misspelt kind and a kind
    with no scale subresource are errors; the fix corrects the first two. A name or namespace that misses a job
    in the same file or folder is a warning. A job that is nowhere in the repository may come from an SDK, so
    nothing is said about it.
    """
    kind, version, meant = hpa.reference["kind"], hpa.reference["apiVersion"], hpa.meant_kind
    if not kind:
        return
    since = OPERATOR_JOBS[meant].scales_from if meant in OPERATOR_JOBS else None
    if not meant:
        yield Problem(kind, f"{KUBEFLOW} has no kind {code(kind.text)} to scale", f"name the job's kind; {_SCALABLE}")
    elif not since:
        yield Problem(kind, f"{meant} has no scale subresource, so this HPA does nothing", f"remove it: {_SCALABLE}")
    elif hpa.targets.training_operator < since:
        yield Problem(
            kind, f"{meant} can be scaled only from training-operator {dotted(since)}", "upgrade the operator"
        )
    elif kind.text != meant:
        yield Problem(
            kind, f"there is no kind {code(kind.text)}", f"use {code(meant)}", fix=safe_fix(SetValue(kind, meant))
        )
    elif not version.unknown and group_of(version.text) != KUBEFLOW:
        fix = safe_fix(SetValue(version, KUBEFLOW_V1) if version else Put(hpa.reference, ("apiVersion",), KUBEFLOW_V1))
        message = f"a {meant} is not in {code(version.text)}" if version else f"with no apiVersion, no {meant} is found"
        yield Problem(version, message, f"use `apiVersion: {KUBEFLOW_V1}`", fix=fix)
    elif hpa.reference["name"] and not hpa.jobs:
        yield from _missed_neighbour(hpa)


def _missed_neighbour(hpa: Autoscaler) -> Iterator[Problem]:
    name, kind = hpa.reference["name"], hpa.reference["kind"]
    namesakes = hpa.nearest(TrainingJob, (name.text, "containers"), lambda job: job.name.text == name.text, reach=2)
    if len(namesakes) == 1 and (job := namesakes[0]).kind != kind.text:
        message = f"{code(name.text)} is a {job.kind}, not a {kind.text}"
        yield Problem(kind, message, f"use {code(job.kind)}" if job.scales_from else _SCALABLE, {job.name: "the job"})
    elif len(namesakes) == 1:
        message = f"the HPA is in namespace {code(hpa.namespace.text)}, and its job in {code(job.namespace.text)}"
        yield Problem(
            hpa.namespace, message, "put them in one namespace", {job.namespace: "the job's"}, Severity.WARNING
        )
    jobs = hpa.nearest(TrainingJob, (kind.text, "containers"), lambda job: job.kind == kind.text, reach=2)
    if namesakes or not all(job.name for job in jobs):
        return
    names = {job.name.text: job for job in jobs}
    alike = [one for one in names if one in name.text or name.text in one]
    is_alone_here = len(jobs) == 1 and jobs[0].node.source is hpa.node.source
    if guess := closest(name.text, names) or next(iter(alike or (names if is_alone_here else ())), None):
        message = f"there is no {kind.text} {code(name.text)} here, but there is {code(guess)}"
        fix = unsafe_fix(SetValue(name, guess))
        yield Problem(name, message, f"use {code(guess)}", {names[guess].name: "the job"}, Severity.WARNING, fix)


@AUTOSCALING.rule(Severity.ERROR)
def hpa_conflict(hpa: Autoscaler) -> Iterator[Problem]:
    """Two autoscalers are aimed at one job.

    The operator makes an HPA for a job with `elasticPolicy.metrics`. It overwrites one of the job's name, and
    one of another name stops both with AmbiguousSelector.
    """
    job, name = hpa.job, hpa.reference["name"]
    if isinstance(job, PyTorchJob) and (metrics := job.elastic_policy["metrics"]):
        outcome = "overwrites this one" if hpa.name.text == job.name.text else "stops working along with this one"
        yield Problem(
            name, f"the operator makes its own HPA for this job, which {outcome}", "keep one", {metrics: "from these"}
        )
        return

    def is_rival(other: Autoscaler) -> bool:
        is_earlier = (other.node.source.path, other.node.start) < (hpa.node.source.path, hpa.node.start)
        same_target = (
            other.reference["name"].text == name.text and other.reference["kind"].text == hpa.reference["kind"].text
        )
        return (
            is_earlier
            and same_target
            and bool(other.name)
            and other.name.text != hpa.name.text
            and hpa.may_share_namespace(other)
        )

    # HPAs in other files may be alternatives, such as one for each environment.
    for rival in (
        hpa.nearest(Autoscaler, ("scaleTargetRef", name.text), is_rival, reach=1)[:1] if name and hpa.name else ()
    ):
        message = f"HPA {code(rival.name.text)} is aimed at this job too, so both stop with AmbiguousSelector"
        yield Problem(name, message, "put all the metrics in one HPA", {rival.reference["name"]: "the other one"})
