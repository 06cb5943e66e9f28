"""Values that the API server refuses: by the schema, and by the validation of Jobs, CronJobs, JobSets and runtimes."""

import re
from collections.abc import Iterator

from jobs_lint.kinds.batch import BatchJob, JobSet, JobSpec, ReplicatedJob
from jobs_lint.kinds.trainer import FRAMEWORKS, Runtime
from jobs_lint.kinds.training_operator.jobs import TrainingJob
from jobs_lint.rule import TRAINER, Node, Problem, Severity, code, suggest
from jobs_lint.views.base import Resource
from jobs_lint_rules._names import LABEL_SELECTOR
from jobs_lint_rules._tables import (
    Table,
    at_least,
    at_most_one,
    exactly_one,
    is_empty,
    must,
    one_of,
    required,
    under,
    when,
)
from jobs_lint_rules.groups import SCHEMA

_MONTHS = "jan feb mar apr may jun jul aug sep oct nov dec"
_DAYS = "sun mon tue wed thu fri sat"
_CRON_FIELDS = ((0, 59, ""), (0, 23, ""), (1, 31, ""), (1, 12, _MONTHS), (0, 6, _DAYS))


def _is_schedule(text: str) -> bool:
    if text.startswith("@"):
        return bool(re.fullmatch(r"@(yearly|annually|monthly|weekly|daily|midnight|hourly|every \S+)", text))
    fields = text.lower().split()
    return len(fields) == len(_CRON_FIELDS) and all(
        _is_cron_range(part, *limits)
        for field, limits in zip(fields, _CRON_FIELDS, strict=True)
        for part in filter(None, field.split(","))
    )


def _is_cron_range(text: str, low: int, high: int, names: str) -> bool:
    found = re.fullmatch(r"(?:[*?]|(\w{1,9})(?:-(\w{1,9}))?)(?:/0*[1-9]\d*)?", text, re.ASCII)
    numbers = {name: number for number, name in enumerate(names.split(), low)}
    ends = [int(end) if end.isdigit() else numbers.get(end, -1) for end in (found.groups() if found else ()) if end]
    return bool(found) and ends == sorted(ends) and all(low <= end <= high for end in ends)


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
        "": tuple(when("completionMode", ["Indexed"], forbids=field, negate=True) for field in _INDEXED_ONLY),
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
        "schedule": (required, must(_is_schedule, "is not a cron schedule", "write five fields, as in `0 3 * * 1-5`")),
        "concurrencyPolicy": one_of("Allow", "Forbid", "Replace"),
        "startingDeadlineSeconds|successfulJobsHistoryLimit|failedJobsHistoryLimit": at_least(0),
    },
)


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


@invalid_value.also
def _cron_job(job: BatchJob) -> list[Problem]:
    return _CRON.problems(job.spec) if job.kind == "CronJob" else []


@invalid_value.also
def _job_spec(job: JobSpec) -> Iterator[Problem]:
    spec, policy = job.node, job.pod.spec["restartPolicy"]
    # JobSet fills in a restart policy and makes its Jobs indexed.
    in_jobset = isinstance(job, ReplicatedJob)
    yield from (problem for problem in _JOB.problems(spec) if not (in_jobset and problem.node.name in _INDEXED_ONLY))
    if policy.text not in ("", "Never", "OnFailure"):
        yield Problem(policy, f"a Job's restartPolicy cannot be {code(policy.text)}", "use `Never` or `OnFailure`")
    elif job.pod.spec and not in_jobset and is_empty(policy):
        message = "restartPolicy defaults to `Always`, which a Job does not allow"
        yield Problem(policy, message, "set it to `Never` or `OnFailure`")
    elif policy.text == "OnFailure" and (failure_policy := spec["podFailurePolicy"]):
        yield Problem(
            policy, "a podFailurePolicy needs restartPolicy `Never`", "use `Never`", {failure_policy: "set here"}
        )
    if (
        not in_jobset
        and spec["completionMode"].text == "Indexed"
        and spec["completions"].absent
        and spec["parallelism"]
    ):
        yield Problem(spec["completionMode"], "an Indexed Job needs `completions`", "set it to the number of indexes")


@invalid_value.also
def _jobset(jobset: JobSet) -> Iterator[Problem]:
    spec = jobset.jobset
    dependencies = [dependency["name"] for job in jobset.jobs for dependency in job.entry["dependsOn"]]
    if dependencies and (order := spec.get("startupPolicy", "startupPolicyOrder")).text == "InOrder":
        yield Problem(
            order, "`InOrder` and `dependsOn` exclude each other", "remove startupPolicy", {dependencies[0]: "here"}
        )
    rules = (spec["successPolicy"], *spec.get("failurePolicy", "rules"))
    named = [*dependencies, *(name for one in rules for name in one["targetReplicatedJobs"])]
    for name in (*named, spec.get("coordinator", "replicatedJob")):
        if name and jobset.lacks_job(name.text):
            advice = suggest(name.text, (job.name.text for job in jobset.jobs))
            yield Problem(name, f"there is no replicated job {code(name.text)}", advice)
    for policy in spec["volumeClaimPolicies"]:
        for namespace in (claim.get("metadata", "namespace") for claim in policy["templates"]):
            if namespace.text:
                yield Problem(namespace, "a volume claim template may not name a namespace", "remove it")
