"""Values that the API server refuses: by the schema, and by the validation of Jobs, CronJobs, JobSets and runtimes."""

from collections.abc import Iterator

from jobs_lint.kinds.batch import BatchJob, CronJob, JobSpec
from jobs_lint.kinds.jobset import JobSetSpec
from jobs_lint.kinds.trainer.runtimes import FRAMEWORKS, Runtime
from jobs_lint.kinds.training_operator.jobs import TrainingJob
from jobs_lint.kubernetes.schedules import is_schedule
from jobs_lint.rule import TRAINER, Problem, Severity
from jobs_lint.views.base import Resource
from jobs_lint_rules._tables import (
    Table,
    at_least,
    at_most_one,
    must,
    one_of,
    required,
)
from jobs_lint_rules.groups import SCHEMA
from jobs_lint_rules.schema._job_policies import policy_problems
from jobs_lint_rules.schema._job_selectors import selector_problems
from jobs_lint_rules.schema._job_specs import job_spec_problems
from jobs_lint_rules.schema._jobset_specs import jobset_spec_problems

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
    yield from job_spec_problems(job)
    yield from policy_problems(job)
    yield from selector_problems(job)


@invalid_value.also
def _jobset_spec(jobset: JobSetSpec) -> Iterator[Problem]:
    yield from jobset_spec_problems(jobset)
