"""The names that pods and services get, and names that must not repeat."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from jobs_lint.kinds.batch import BatchJob
from jobs_lint.kinds.jobset import JobSetSpec
from jobs_lint.kinds.mpi import MPIJobV1, MPIJobV2
from jobs_lint.kinds.trainer.jobs import TrainJob
from jobs_lint.kinds.training_operator.jobs import Replica, TrainingJob
from jobs_lint.kubernetes.pods import Container, Pod
from jobs_lint.kubernetes.workloads import Workload
from jobs_lint.rule import Node, Problem, Severity, code
from jobs_lint.views.base import Resource
from jobs_lint_rules._tables import repeats
from jobs_lint_rules.groups import POD
from jobs_lint_rules.pod._made_names import host_names, longest_problem, names_of_jobset

if TYPE_CHECKING:
    from jobs_lint.kinds.volcano.jobs import VolcanoJob

_LONGEST = 63
_RANDOM_SUFFIX = 5


def _too_long(job: Workload, suffix: str, what: str) -> Iterator[Problem]:
    name, prefix = job.name, job.metadata["generateName"]
    if not name and not prefix:
        return
    # The API server cuts a prefix short so that the name that it makes fits.
    length = len(name.text) if name else min(len(prefix.text) + _RANDOM_SUFFIX, _LONGEST)
    is_refused_by_itself = length > _LONGEST and not isinstance(job, MPIJobV1)
    if length + len(suffix) > _LONGEST and not is_refused_by_itself:
        message = f"the name with {code(suffix)} has {length + len(suffix)} characters, so {what}"
        longest = _LONGEST - len(suffix) - (0 if name else _RANDOM_SUFFIX)
        yield Problem(name or prefix, message, f"shorten it to {longest} characters")


@POD.rule(Severity.ERROR)
def generated_name_too_long(job: TrainingJob) -> Iterator[Problem]:
    """A job's name is valid, but the names made from it are too long.

    Each replica gets a Service called `JOB-role-index`, and that may have 63 characters. The job is admitted,
    and its pods never find each other. A JobSet, and so a TrainJob, needs even more room: its name goes into
    those of Jobs, pods and claims, and twice into a coordinator's address. An Indexed Job adds `-index`. A
    Volcano Job adds `-task-index`, and 13 characters for `spec.volumes`.
    """
    if isinstance(job, MPIJobV1):  # it makes no Services, but still puts the name in a label
        yield from _too_long(job, "", "its pods are refused")
        return
    suffixes = [
        f"-{replica.role.lower()}-{count - 1}"
        for replica in job.all_replicas
        if replica.role != "Launcher" and (count := _most_pods(replica)) > 0
    ]
    outcome = "its Service is refused"
    if isinstance(job, MPIJobV2):  # its operator tries a worker's name even in a job without one
        suffixes, outcome = [*suffixes, "-worker-0"], "its pods are refused"
    yield from _too_long(job, max(suffixes, key=len, default=""), outcome)


def _most_pods(replica: Replica) -> int:
    return max((count.value for count in (replica.count, replica.largest_count) if count), default=1)


@generated_name_too_long.also
def _of_jobset(jobset: JobSetSpec) -> Iterator[Problem]:
    name = jobset.given_name
    is_refused_by_itself = isinstance(jobset.owner, TrainJob) and name and len(name.text) > _LONGEST
    if not is_refused_by_itself:
        yield from longest_problem(name, names_of_jobset(jobset))


@generated_name_too_long.also
def _of_batch_job(owner: BatchJob) -> Iterator[Problem]:
    name = owner.job.base_name
    if name and len(name.node.text) <= owner.longest_name:
        yield from longest_problem(name, host_names(owner.job))


@generated_name_too_long.also
def _of_train_job(job: TrainJob) -> Iterator[Problem]:
    """With a runtime, the names in the JobSet that Trainer builds are checked as any JobSet's."""
    if job.runtime and job.runtime.framework == "flux" and job.runtime.job("node"):
        yield from _too_long(job, "-flux-entrypoint", "Flux's volume of that name is refused")
    fits_no_runtime = any(_too_long(job, "-a-0-0-xxxxx", ""))
    if not job.runtime and (fits_no_runtime or not job.plan):
        role = max((group.role for group in job.groups), key=len)
        for problem in _too_long(job, f"-{role}-0-0-xxxxx", "JobSet refuses it"):
            yield problem._replace(severity=None if fits_no_runtime else Severity.WARNING)


@generated_name_too_long.also
def _of_volcano_job(job: "VolcanoJob") -> Iterator[Problem]:
    if longest := job.longest_suffix:
        yield from _too_long(job, *longest)


@POD.rule(Severity.ERROR)
def duplicate_name(pod: Pod) -> Iterator[Problem]:
    """Two containers, volumes, ports or mounts have the same name or path.

    The pod is refused. The CRDs of training-operator 1.9, the MPI operator and Trainer go further, and refuse a
    repeated environment variable too.
    """
    yield from _repeated("container", sorted((one.name for one in pod.all_containers), key=lambda name: name.start))
    for field, noun in (("volumes", "volume"), ("schedulingGates", "gate"), ("resourceClaims", "claim")):
        if len((listed := pod.spec[field]).items) > 1:
            yield from _repeated(noun, [item["name"] for item in listed])


@duplicate_name.also
def _within_container(container: Container) -> Iterator[Problem]:
    for field, key, noun in (("ports", "name", "port"), ("volumeMounts", "mountPath", "mount path")):
        if len((listed := container.node[field]).items) > 1:
            yield from _repeated(noun, [item[key] for item in listed])


@duplicate_name.also
def _nameless_jobs(jobset: JobSetSpec) -> Iterator[Problem]:
    nameless = [job.name for job in jobset.jobs if job.name.absent]
    for name in nameless[1:]:
        yield Problem(name, "two replicated jobs have no name", "give each a `name`", {nameless[0]: "the first"})


@duplicate_name.also
def _refused_by_the_crd(resource: Resource) -> list[Problem]:
    return resource.schema_problems.duplicate_items


def _repeated(noun: str, names: list[Node]) -> list[Problem]:
    return [
        Problem(name, f"{noun} {code(name.text)} is given twice", "rename or remove one", {first: "first given here"})
        for name, first in repeats(names)
    ]
