"""What the schema walk found, and the checks that a schema cannot express."""

from collections.abc import Iterator

from jobs_lint.kinds.batch import BatchJob
from jobs_lint.kinds.trainer import FRAMEWORKS, Runtime
from jobs_lint.kinds.training_operator.jobs import TrainingJob
from jobs_lint.rule import BACKEND, TRAINER, Kind, Problem, Severity, code, rule
from jobs_lint.views.base import Resource
from jobs_lint_rules._tables import at_most_one, required


def _faults(resource: Resource, kind: Kind) -> list[Problem]:
    # A field that is newer than the pipelines backend is `unsupported-by-runtime`.
    return [Problem.of(fault) for fault in resource.faults if fault.kind is kind and fault.target != BACKEND]


@rule(Severity.ERROR)
def unknown_field(resource: Resource) -> list[Problem]:
    """A field is misspelt, at the wrong level, or not in the target release.

    kubectl refuses the object. A client that is not strict drops the field, and the job runs without it. An
    operator's CRD knows only the pod fields of its day. The fix corrects letter case, and moves the fields
    that belong under `runPolicy`.
    """
    return _faults(resource, Kind.UNKNOWN_FIELD)


@rule(Severity.ERROR)
def wrong_type(resource: Resource) -> list[Problem]:
    """A value has the wrong type.

    Most often it needs quotes: YAML reads `8`, `1e-4` and `no` as numbers and a boolean, and nothing turns them
    back into strings. In a custom resource `cpu: 0.5` needs them too. The fix adds or removes the quotes.
    """
    return _faults(resource, Kind.WRONG_TYPE)


@rule(Severity.ERROR)
def missing_field(resource: Resource) -> list[Problem]:
    """A required field is missing or null.

    The object is refused. Nothing counts as missing where a template or a kustomize patch could add it.
    """
    return _faults(resource, Kind.MISSING_FIELD)


@missing_field.also
def _empty_batch_job(job: BatchJob) -> Iterator[Problem]:
    if (spec := job.job.pod.spec).absent:
        yield Problem(spec, f"the {job.kind} has no pod spec", "add `template.spec.containers`")
    elif spec and (problem := required(spec["containers"])):
        yield problem


@rule(Severity.ERROR)
def invalid_value(resource: Resource) -> list[Problem]:
    """A value is outside what the API server allows.

    This covers enums, bounds, lengths, quantities, the checks built into the Trainer CRDs, and the validation
    of a batch Job, a CronJob and a JobSet.
    """
    return _faults(resource, Kind.INVALID_VALUE)


@invalid_value.also
def _negative_replicas(job: TrainingJob) -> Iterator[Problem]:
    for replica in job.all_replicas:
        if replica.count and replica.count.value < 0:
            yield Problem(replica.count.node, f"replicas is {replica.count.value}", "use 1 or more")


@invalid_value.also
def _runtime_checks(runtime: Runtime) -> Iterator[Problem]:
    policy = runtime.policy
    if problem := at_most_one(*FRAMEWORKS)(policy):
        yield problem
    if policy["numNodes"] and (elastic := policy.get("torch", "elasticPolicy")) and runtime.targets.trainer < (2, 2):
        related = {policy["numNodes"].key: "also set"}
        yield Problem(
            elastic, "`elasticPolicy` and `numNodes` exclude each other", "remove one", related, target=TRAINER
        )
    for target in policy.get("torch", "envInjection", "targets"):
        for name in (name for name in target["containerNames"] if name.text == "node"):
            yield Problem(
                name, f"envInjection may not name {code(name.text)}", "remove it: it gets the variables anyway"
            )
