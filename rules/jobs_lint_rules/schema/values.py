"""Values that the API server refuses: by the schema, and by the validation of Jobs, CronJobs, JobSets and runtimes."""

from collections.abc import Iterator

from jobs_lint.kinds.batch import BatchJob, CronJob, JobSpec
from jobs_lint.kinds.jobset import JobSetSpec, ReplicatedJob
from jobs_lint.kinds.trainer.runtimes import FRAMEWORKS, Runtime
from jobs_lint.kinds.training_operator.jobs import TrainingJob
from jobs_lint.kubernetes.schedules import is_schedule
from jobs_lint.rule import TRAINER, Node, Problem, Severity, code, suggest
from jobs_lint.views.base import Resource
from jobs_lint_rules._names import LABEL_SELECTOR
from jobs_lint_rules._tables import (
    Table,
    at_least,
    at_most_one,
    exactly_one,
    forbids,
    is_empty,
    must,
    one_of,
    required,
    under,
    unless,
)
from jobs_lint_rules.groups import SCHEMA


def _exit_codes(node: Node) -> Problem | None:
    codes = [item.integer for item in node["values"] if item.integer is not None]
    if codes != sorted(set(codes)):
        return Problem(node["values"], "exit codes must be in rising order, each once", "sort them")
    if 0 in codes and node["operator"].text == "In":
        return Problem(node["values"], "exit code 0 cannot be used with `In`", "remove it")
    return None


_INDEXED_ONLY = ("backoffLimitPerIndex", "maxFailedIndexes", "successPolicy")
_JOB = Table(
    "JobSpec",
    {
        "": tuple(forbids(field, unless("completionMode", "Indexed")) for field in _INDEXED_ONLY),
        "parallelism|completions|backoffLimit|activeDeadlineSeconds|ttlSecondsAfterFinished": at_least(0),
        "backoffLimitPerIndex|maxFailedIndexes": at_least(0),
        "completionMode": one_of("NonIndexed", "Indexed", even_empty=True),
        "podReplacementPolicy": one_of("Failed", "TerminatingOrFailed", even_empty=True),
        "podFailurePolicy.rules.*": exactly_one("onExitCodes", "onPodConditions"),
        "podFailurePolicy.rules.*.action": one_of("FailJob", "FailIndex", "Ignore", "Count", even_empty=True),
        "podFailurePolicy.rules.*.onExitCodes": _exit_codes,
        "podFailurePolicy.rules.*.onExitCodes.values": required,
        "podFailurePolicy.rules.*.onExitCodes.operator": one_of("In", "NotIn", even_empty=True),
    },
    under("selector", LABEL_SELECTOR),
)
_CRON = Table(
    "CronJobSpec",
    {
        "schedule": (required, must(is_schedule, "is not a cron schedule", "write five fields, as in `0 3 * * 1-5`")),
        "concurrencyPolicy": one_of("Allow", "Forbid", "Replace"),
        "startingDeadlineSeconds|successfulJobsHistoryLimit|failedJobsHistoryLimit": at_least(0),
    },
)
_ONE_FRAMEWORK = at_most_one(*FRAMEWORKS)


@SCHEMA.rule(Severity.ERROR)
def invalid_value(resource: Resource) -> list[Problem]:
    """A value is outside what the API server allows.

    This covers enums, bounds, lengths, quantities, the checks built into the Trainer CRDs, and the validation
    of a batch Job, a CronJob and a JobSet.
    """
    return resource.schema_problems.invalid_values


@invalid_value.also
def _negative_replicas(job: TrainingJob) -> Iterator[Problem]:
    for replica in job.all_replicas:
        if replica.count and replica.count.value < 0:
            yield Problem(replica.count.node, f"replicas is {replica.count.value}", "use 1 or more")


@invalid_value.also
def _runtime_checks(runtime: Runtime) -> Iterator[Problem]:
    policy = runtime.policy
    if problem := _ONE_FRAMEWORK(policy):
        yield problem
    nodes, elastic = policy["numNodes"], policy.get("torch", "elasticPolicy")
    if nodes and elastic and runtime.targets.trainer < (2, 2):
        message = "`elasticPolicy` and `numNodes` exclude each other"
        yield Problem(elastic, message, "remove one", {nodes.key: "also set"}, target=TRAINER)
    for target in policy.get("torch", "envInjection", "targets"):
        for name in target["containerNames"]:
            if name.text == "node":
                yield Problem(name, "envInjection may not name `node`", "remove it: it gets the variables anyway")


@invalid_value.also
def _cron_job(job: BatchJob) -> list[Problem]:
    return _CRON.problems(job.spec) if isinstance(job, CronJob) else []


@invalid_value.also
def _job_spec(job: JobSpec) -> Iterator[Problem]:
    spec = job.node
    # JobSet fills in a restart policy and makes its Jobs indexed.
    in_jobset = isinstance(job, ReplicatedJob)
    yield from (problem for problem in _JOB.problems(spec) if not (in_jobset and problem.node.name in _INDEXED_ONLY))
    if problem := _restart_policy(job, has_default=in_jobset):
        yield problem
    mode = spec["completionMode"]
    if not in_jobset and mode.text == "Indexed" and spec["completions"].absent and spec["parallelism"]:
        yield Problem(mode, "an Indexed Job needs `completions`", "set it to the number of indexes")


def _restart_policy(job: JobSpec, *, has_default: bool) -> Problem | None:
    policy, failure_policy = job.pod.spec["restartPolicy"], job.node["podFailurePolicy"]
    if policy.text not in ("", "Never", "OnFailure"):
        return Problem(policy, f"a Job's restartPolicy cannot be {code(policy.text)}", "use `Never` or `OnFailure`")
    if job.pod.spec and is_empty(policy) and not has_default:
        message = "restartPolicy defaults to `Always`, which a Job does not allow"
        return Problem(policy, message, "set it to `Never` or `OnFailure`")
    if policy.text == "OnFailure" and failure_policy:
        message = "a podFailurePolicy needs restartPolicy `Never`"
        return Problem(policy, message, "use `Never`", {failure_policy: "set here"})
    return None


@invalid_value.also
def _two_kinds_of_order(jobset: JobSetSpec) -> Iterator[Problem]:
    order, dependencies = jobset.node.get("startupPolicy", "startupPolicyOrder"), _dependencies(jobset)
    if order.text == "InOrder" and dependencies:
        message = "`InOrder` and `dependsOn` exclude each other"
        yield Problem(order, message, "remove startupPolicy", {dependencies[0]: "here"})


@invalid_value.also
def _undefined_jobs(jobset: JobSetSpec) -> Iterator[Problem]:
    spec = jobset.node
    policies = (spec["successPolicy"], *spec.get("failurePolicy", "rules"))
    targets = [name for policy in policies for name in policy["targetReplicatedJobs"]]
    for name in (*_dependencies(jobset), *targets, spec.get("coordinator", "replicatedJob")):
        if name and jobset.lacks_job(name.text):
            advice = suggest(name.text, (job.name.text for job in jobset.jobs))
            yield Problem(name, f"there is no replicated job {code(name.text)}", advice)


def _dependencies(jobset: JobSetSpec) -> list[Node]:
    return [dependency["name"] for job in jobset.jobs for dependency in job.entry["dependsOn"]]


@invalid_value.also
def _claims_with_a_namespace(jobset: JobSetSpec) -> Iterator[Problem]:
    for policy in jobset.node["volumeClaimPolicies"]:
        for claim in policy["templates"]:
            namespace = claim.get("metadata", "namespace")
            if namespace.text:
                yield Problem(namespace, "a volume claim template may not name a namespace", "remove it")
