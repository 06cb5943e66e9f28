"""A selector that uses the operators' labels, and the jobs that it is aimed at."""

from collections.abc import Iterator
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
    def jobs(self) -> list[TrainingJob]:
        """The nearest jobs that it is aimed at. More than one is a tie."""
        if self.subject:
            return [self.subject]
        host, names = self.host, self.job_names
        if isinstance(host, TrainingJob) and host.name.text in names:
            return [host]
        if names:
            return self.nearest(
                TrainingJob,
                (names[0], "containers"),
                lambda job: job.name.text == names[0] and host.may_share_namespace(job),
            )
        return self._carrying_own_labels()

    @cached_property
    def own_labels(self) -> dict[str, str]:
        """What it asks of a pod besides the operator's labels."""
        terms = (term for term in self.terms if term.requires and not is_operator_key(term.key))
        return {term.key: term.texts[0] for term in terms if len(term.texts) == 1}

    def _carrying_own_labels(self, besides: TrainingJob | None = None) -> list[TrainingJob]:
        own = self.own_labels

        def carries_them(job: TrainingJob) -> bool:
            is_new = not besides or job.name.text != besides.name.text
            return is_new and any(all(pod.labels[key].text == value for key, value in own.items()) for pod in job.pods)

        return self.nearest(TrainingJob, (*own.values(), "containers"), carries_them) if own else []

    @cached_property
    def job(self) -> TrainingJob | None:
        """The one job whose pods it selects, if it cannot mean any other."""
        if len(self.jobs) != 1 or len(set(self.job_names)) > 1:
            return None
        is_named = self.subject or self.job_names
        return self.jobs[0] if is_named or not self._carrying_own_labels(besides=self.jobs[0]) else None

    @property
    def names_batch_job(self) -> bool:
        """Kubernetes itself puts `job-name` on the pods of a batch Job, which MPI launchers and TrainJobs are."""
        names, job = self.job_names, self.subject
        if isinstance(job, MPIJobV2) and (launcher := job.replicas.get("Launcher")) and self.pod is launcher.pod:
            return True
        is_likely = isinstance(self.host, BatchJob | JobSet) or any(name.endswith(_BATCH_SUFFIXES) for name in names)
        if is_likely and not self.jobs:
            return True
        return bool(names and self.nearest(BatchJob, (names[0], "Job"), lambda other: other.name.text == names[0]))

    def is_set_by_hand(self, term: Term) -> bool:
        """Whether something in the repository writes this label itself, so that the term does match."""

        def matches(labels: Node) -> bool:
            label = labels[term.key]
            return label.unknown or (bool(label) and (not term.texts or label.text in term.texts))

        if self.jobs:
            if any(matches(pod.labels) for job in self.jobs for pod in ([self.pod] if self.pod else job.pods)):
                return True
            if self.subject:
                return False

        def carries(other: KubernetesObject) -> bool:
            if self.jobs and isinstance(other, TrainingJob):
                return False
            return any(labels[term.key] and matches(labels) for labels in _label_sets(other, self.host.kind))

        return bool(self.nearest(KubernetesObject, (term.key, *term.texts[:1], "labels"), carries))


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


def _label_sets(carrier: KubernetesObject, selecting_kind: str) -> Iterator[Node]:
    if carrier.kind == ("Service" if selecting_kind == "ServiceMonitor" else "Pod"):
        yield carrier.metadata["labels"]
    yield from (node.get("metadata", "labels") for node in carrier.spec.walk() if node.name == "template")
