"""A selector that uses the operators' labels, and the jobs that it is aimed at."""

from collections.abc import Iterator, Sequence
from functools import cached_property

from jobs_lint.kinds.batch import BatchJob
from jobs_lint.kinds.jobset import JobSet
from jobs_lint.kinds.mpi import MPIJobV2
from jobs_lint.kinds.training_operator.jobs import TrainingJob
from jobs_lint.kinds.training_operator.labels import JOB_NAME, is_operator_key, meaning
from jobs_lint.kubernetes.objects import KubernetesObject
from jobs_lint.kubernetes.pods import Pod
from jobs_lint.kubernetes.selectors import Term
from jobs_lint.syntax.nodes import Node
from jobs_lint.views.base import View
from jobs_lint.views.lookups import Lookup, exactly

_MOST_TERMS = 100  # each is weighed against the others
_BATCH_SUFFIXES = ("-launcher", "-node-0")


class Selector(View):
    def __init__(
        self,
        node: Node,
        resource: KubernetesObject,
        terms: list[Term],
        subject: TrainingJob | None = None,
        pod: Pod | None = None,
    ) -> None:
        self.node, self.resource, self.host, self.terms = node, resource, resource, terms[:_MOST_TERMS]
        self.subject, self.pod = subject, pod  # set where it can only mean this job's pods, or this very pod

    @property
    def job_names(self) -> list[str]:
        return [text for term in self.terms if meaning(term.key) == JOB_NAME for text in term.texts]

    @cached_property
    def jobs(self) -> Lookup[TrainingJob]:
        """The jobs that it is aimed at."""
        if self.subject:
            return exactly(self.subject)
        host, names = self.host, self.job_names
        if isinstance(host, TrainingJob) and host.name.text in names:
            return exactly(host)
        if names:
            return self.neighbours.named(TrainingJob, names[0], host.namespace.text)
        return self._jobs_with_own_labels()

    @property
    def is_aimed_at_a_job(self) -> bool:
        return self.jobs.first is not None

    @cached_property
    def own_labels(self) -> dict[str, str]:
        """What it asks of a pod besides the operator's labels."""
        terms = (term for term in self.terms if term.requires and not is_operator_key(term.key))
        return {term.key: term.texts[0] for term in terms if len(term.texts) == 1}

    def _jobs_with_own_labels(self) -> Lookup[TrainingJob]:
        def has_them_all(pod: Pod) -> bool:
            return all(pod.labels[key].text == value for key, value in self.own_labels.items())

        return self.neighbours.labelled(TrainingJob, self.own_labels).where(
            lambda job: any(map(has_them_all, job.pods))
        )

    @cached_property
    def job(self) -> TrainingJob | None:
        """The one job whose pods it selects, if it cannot mean any other."""
        job = self.jobs.found
        if not job or len(set(self.job_names)) > 1:
            return None
        if self.subject or self.job_names:
            return job
        others = self._jobs_with_own_labels().where(lambda other: other.name.text != job.name.text)
        return None if others.may_exist else job

    @property
    def names_batch_job(self) -> bool:
        """Kubernetes itself puts `job-name` on the pods of a batch Job, which MPI launchers and TrainJobs are."""
        names, job = self.job_names, self.subject
        if isinstance(job, MPIJobV2) and (launcher := job.replicas.get("Launcher")) and self.pod is launcher.pod:
            return True
        is_likely = isinstance(self.host, BatchJob | JobSet) or any(name.endswith(_BATCH_SUFFIXES) for name in names)
        if is_likely and not self.is_aimed_at_a_job:
            return True
        return bool(names) and self.neighbours.named(BatchJob, names[0]).may_exist

    def is_set_by_hand(self, term: Term) -> bool:
        """Whether something in the repository writes this label itself, so that the term does match."""

        def may_match(labels: Node) -> bool:
            return labels[term.key].unknown or _matches(term, labels)

        if self.subject:
            return any(map(may_match, [self.pod.labels] if self.pod else self.subject.pod_labels()))
        nearest = self.jobs.within(self.jobs.scope)
        if self.is_aimed_at_a_job and nearest.where(lambda job: any(map(may_match, job.pod_labels()))).may_exist:
            return True

        def carries(other: KubernetesObject) -> bool:
            if self.is_aimed_at_a_job and isinstance(other, TrainingJob):
                return False
            return any(_matches(term, labels) for labels in self.host.selected_labels(other))

        values: Sequence[str | None] = term.texts or [None]
        lookups = (self.neighbours.labelled(KubernetesObject, {term.key: value}) for value in values)
        return any(lookup.where(carries).may_exist for lookup in lookups)


def operator_selectors(item: KubernetesObject) -> Iterator[Selector]:
    """An object's selectors that use an operator's key, or that can only mean the pods of an operator's job."""
    for node, terms, subject in item.selectors():
        has_operator_key = any(is_operator_key(term.key) for term in terms)
        if subject is None and has_operator_key:
            yield Selector(node, item, terms)
        elif isinstance(subject, TrainingJob):
            yield Selector(node, item, terms, subject)
        elif isinstance(subject, Pod) and isinstance(item, TrainingJob) and has_operator_key:
            yield Selector(node, item, terms, item, subject)


def _matches(term: Term, labels: Node) -> bool:
    label = labels[term.key]
    return bool(label) and (not term.texts or label.text in term.texts)
