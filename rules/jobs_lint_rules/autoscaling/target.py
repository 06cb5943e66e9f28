"""Whether an HPA is aimed at a job that it can scale."""

from collections.abc import Iterator

from jobs_lint.kinds.autoscaler import Autoscaler
from jobs_lint.kinds.training_operator.jobs import KUBEFLOW, KUBEFLOW_V1, TrainingJob
from jobs_lint.kinds.training_operator.pytorch import PyTorchJob
from jobs_lint.kinds.training_operator.records import OPERATOR_JOBS
from jobs_lint.kubernetes.objects import KubernetesObject, group_of
from jobs_lint.rule import Problem, Put, SetValue, Severity, closest, code, dotted, safe_fix, unsafe_fix
from jobs_lint.views.lookups import Scope
from jobs_lint_rules.groups import AUTOSCALING

_SCALABLE = "only a PyTorchJob, a PaddleJob or a JAXJob can be scaled"
_MOST_NAMES = 200  # among more jobs than this, a similar name is chance


@AUTOSCALING.rule(Severity.ERROR)
def hpa_target_mismatch(hpa: Autoscaler) -> Iterator[Problem]:
    """An HPA's `scaleTargetRef` does not lead to a job that can be scaled.

    The HPA is stored, reports FailedGetScale, and does nothing. A wrong API group, a misspelt kind and a kind
    with no scale subresource are errors; the fix corrects the first two. A name, kind or namespace that misses a
    job in the same file or folder is a warning. A job that is nowhere in the repository may come from an SDK, so
    nothing is said about it.
    """
    if not hpa.reference["kind"]:  # it is not a string, which the schema check reports
        return
    if problem := _wrong_kind(hpa) or _wrong_group(hpa):
        yield problem
    elif hpa.reference["name"] and not hpa.lookup.may_exist:
        yield from _missed_neighbour(hpa)


def _wrong_kind(hpa: Autoscaler) -> Problem | None:
    kind, meant = hpa.reference["kind"], hpa.meant_kind
    if not meant:
        return Problem(kind, f"{KUBEFLOW} has no kind {code(kind.text)} to scale", f"name the job's kind; {_SCALABLE}")
    since = OPERATOR_JOBS[meant].scales_from if meant in OPERATOR_JOBS else None
    if not since:
        return Problem(kind, f"{meant} has no scale subresource, so this HPA does nothing", f"remove it: {_SCALABLE}")
    if hpa.targets.training_operator < since:
        message = f"{meant} can be scaled only from training-operator {dotted(since)}"
        return Problem(kind, message, "upgrade the operator")
    if kind.text != meant:
        fix = safe_fix(SetValue(kind, meant))
        return Problem(kind, f"there is no kind {code(kind.text)}", f"use {code(meant)}", fix=fix)
    return None


def _wrong_group(hpa: Autoscaler) -> Problem | None:
    version, advice = hpa.reference["apiVersion"], f"use `apiVersion: {KUBEFLOW_V1}`"
    if version.unknown or group_of(version.text) == KUBEFLOW:
        return None
    if version.absent:
        fix = safe_fix(Put(hpa.reference, ("apiVersion",), KUBEFLOW_V1))
        return Problem(version, f"with no apiVersion, no {hpa.meant_kind} is found", advice, fix=fix)
    fix = safe_fix(SetValue(version, KUBEFLOW_V1))
    return Problem(version, f"a {hpa.meant_kind} is not in {code(version.text)}", advice, fix=fix)


def _missed_neighbour(hpa: Autoscaler) -> Iterator[Problem]:
    name, kind = hpa.reference["name"], hpa.reference["kind"]
    namesakes = hpa.neighbours.named(TrainingJob, name.text).within(Scope.FOLDER)
    if not namesakes.may_exist:
        yield from _similar_name(hpa, OPERATOR_JOBS[kind.text])
    elif (job := namesakes.found) and job.kind != kind.text:
        advice = f"use {code(job.kind)}" if job.scales_from else _SCALABLE
        message = f"{code(name.text)} is a {job.kind}, not a {kind.text}"
        yield Problem(kind, message, advice, {job.name: "the job"}, Severity.WARNING)
    elif job:
        message = f"the HPA is in namespace {code(hpa.namespace.text)}, and its job in {code(job.namespace.text)}"
        related = {job.namespace: "the job's"}
        yield Problem(hpa.namespace, message, "put them in one namespace", related, Severity.WARNING)


def _similar_name(hpa: Autoscaler, view: type[TrainingJob]) -> Iterator[Problem]:
    name, names = hpa.reference["name"], hpa.neighbours.names(view, within=Scope.FOLDER)
    if "" in names or len(names) > _MOST_NAMES:  # a job whose name is unknown may be the one
        return
    guess = closest(name.text, names) or next((one for one in names if one in name.text or name.text in one), None)
    job = hpa.neighbours.named(view, guess).first if guess else hpa.neighbours.every(view).within(Scope.FILE).found
    if job:
        meant = job.name.text
        message = f"there is no {job.kind} {code(name.text)} here, but there is {code(meant)}"
        fix = unsafe_fix(SetValue(name, meant))
        yield Problem(name, message, f"use {code(meant)}", {job.name: "the job"}, Severity.WARNING, fix)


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
    if not (name and hpa.name):
        return
    # HPAs in other files may be alternatives, such as one for each environment.
    others = hpa.neighbours.scaling(hpa.reference["kind"].text, name.text).within(Scope.FILE)
    if rival := others.where(lambda other: _is_earlier_rival(other, hpa)).first:
        message = f"HPA {code(rival.name.text)} is aimed at this job too, so both stop with AmbiguousSelector"
        related = {rival.spec.get("scaleTargetRef", "name"): "the other one"}
        yield Problem(name, message, "put all the metrics in one HPA", related)


def _is_earlier_rival(other: KubernetesObject, hpa: Autoscaler) -> bool:
    return (
        isinstance(other, Autoscaler)
        and other.node.start < hpa.node.start
        and other.name.text not in ("", hpa.name.text)
        and hpa.may_share_namespace(other)
    )
