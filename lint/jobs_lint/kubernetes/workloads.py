"""The questions that every kind of job answers, so that a rule is written once for all of them."""

from abc import ABC, abstractmethod
from collections.abc import Hashable, Iterator, Mapping, Sequence
from enum import Enum, auto
from functools import cached_property
from typing import NamedTuple

from jobs_lint.kubernetes.objects import (
    CLAIM,
    LOCAL_QUEUE,
    PRIORITY_CLASS,
    VOLCANO_QUEUE,
    WORKLOAD_PRIORITY_CLASS,
    KubernetesObject,
)
from jobs_lint.kubernetes.pod_references import pod_references
from jobs_lint.kubernetes.pods import Container, Pod
from jobs_lint.kubernetes.references import MadeClaim, Reference
from jobs_lint.kubernetes.selectors import Site, field_ref_terms, pod_sites
from jobs_lint.syntax.nodes import Node
from jobs_lint.views.base import View
from jobs_lint.views.numbers import Number

QUEUE_LABEL = "kueue.x-k8s.io/queue-name"


class Injected(NamedTuple):
    """The value of a variable that a controller sets."""

    text: str | None = None  # None if it is unknown
    place: Node | None = None  # the field that it is copied from, where there is one


Variables = dict[str, Injected]


class HostFile(NamedTuple):
    """What a controller tells mpirun about the job's pods. None means unknown."""

    hosts: Number | None
    slots: Number | None  # on each host
    worker: Container | None
    implementation: str | None  # `OpenMPI`, `Intel` or `MPICH`
    uses_ssh: bool = True  # false where the ranks start through `kubectl exec`
    launcher_is_a_host: bool | None = False
    is_named_by_command: bool = False  # each mpirun of the job is known to name these hosts itself


class PodGroup(View):
    """Pods that are made from one template."""

    is_assumed = False  # it rests on a definition that is not in the repository, and the cluster's may differ
    is_awaited: bool | None = None  # whether the job ends as its command does; None leaves that to `deciding_group`
    lists_every_variable = True  # false where the controller may set more than `injected_variables`

    def __init__(self, role: str, count: Number | None, pod: Pod) -> None:
        self.node, self.resource = pod.node, pod.resource
        self.role, self.count, self.pod = role, count, pod  # the count is None if it is unknown

    @property
    def largest_count(self) -> Number | None:
        """How many pods there are when the job has grown as far as it may."""
        return self.count

    @property
    def count_at_once(self) -> Number | None:
        """How many of its pods must run at the same time for the job to get anywhere. None if that is unknown."""
        return self.count

    @property
    def stage(self) -> Hashable:
        """Equal for the groups of a job that must be up together."""
        return None

    @property
    def deadline(self) -> Node:
        """What limits the seconds that its pods run."""
        return self.pod.spec["activeDeadlineSeconds"]

    @property
    def added_init_containers(self) -> Sequence[Container]:
        """Those that the controller appends by default, and `pod` does not show."""
        return ()

    @property
    def added_labels(self) -> Mapping[str, str | None]:
        """Some that the controller gives its pods. None stands for a value that varies or is unknown."""
        return {}

    def added_port(self, container: Container) -> int | None:
        """The port that the controller certainly declares on a container."""
        return None

    @property
    def sample_indexes(self) -> list[int]:
        """Enough of its pods to show how they differ."""
        count = self.count.value if self.count else 1
        return sorted({index for index in (0, 1, count - 1) if 0 <= index < count})

    def injected_variables(self, container: Container, index: int = 0) -> Variables:
        """The variables that the controller certainly sets in a container of one of the pods."""
        return {}

    def host_name(self, index: int) -> str | None:
        """The name by which the job's other pods reach one of these. None if it has none, or it is unknown."""
        return None


class KueueSupport(Enum):
    """Whether Kueue has an integration for a kind."""

    NONE = auto()
    OPTIONAL = auto()  # its shipped configuration leaves it off
    BUILT_IN = auto()


class PodSet(NamedTuple):
    """A group as Kueue counts it."""

    group: PodGroup
    size: Number | None  # the fewest pods that it can be admitted with
    pod: Pod


class Workload(KubernetesObject, ABC):
    """An object that makes pods."""

    is_template = False  # it makes no pods until another object refers to it
    writes_whole_pods = True  # false where its pods are only changes to those of another object
    is_for_training = False  # the kind is made for it, so a pod's first container trains even without a GPU
    works_by_itself = False  # no pod of another object is to join its own
    sets_cluster_dns = False  # its controller gives pods on the host's network the cluster's DNS
    kueue_support = KueueSupport.NONE
    success_condition = ""  # the type of the condition that its status has once it has succeeded

    @property
    @abstractmethod
    def groups(self) -> Sequence[PodGroup]:
        """Which pods will exist."""

    @property
    def deciding_group(self) -> PodGroup | None:
        """The group whose success is the job's. None if it is unknown, or takes several."""
        return self.groups[0] if len(self.groups) == 1 and self.lists_every_group else None

    @property
    def lists_every_group(self) -> bool:
        """False if a template, a fault or another object may hide some of its pods."""
        return True

    @property
    def peer_count(self) -> Number | None:
        """How many pods train together, where the kind says so and does not leave it to their commands."""
        return None

    @property
    def host_file(self) -> HostFile | None:
        return None

    @property
    def queued_metadata(self) -> Node:
        """The metadata that Kueue reads: its own, or that of the jobs that it makes."""
        return self.metadata

    @property
    def kueue_queue(self) -> Node:
        """The label that names its LocalQueue."""
        return self.queued_metadata["labels"][QUEUE_LABEL]

    @property
    def queue(self) -> Node:
        """What names its queue, be that Kueue's or a gang scheduler's."""
        return self.kueue_queue

    @property
    def priority_class(self) -> Node | None:
        """The field that names a PriorityClass for the job as a whole, if its kind has one."""
        return None

    @property
    def deadline(self) -> Node | None:
        """The field that limits the seconds that the job as a whole runs, if its kind has one."""
        return None

    @property
    def pod_sets(self) -> list[PodSet]:
        """What Kueue holds quota for."""
        return [PodSet(group, group.count, group.pod) for group in self.groups]

    @property
    def pods(self) -> list[Pod]:
        """The pod templates that are written in this object. Pod rules visit these."""
        return [group.pod for group in self.groups]

    @property
    def made_claims(self) -> Sequence[MadeClaim]:
        """The claims that its controller creates."""
        return ()

    @cached_property
    def references(self) -> list[Reference]:
        """Each once, though several groups have it. The claims that it makes itself are left out."""
        found: dict[object, Reference] = {}
        for one in self._all_references():
            if not (one.kind == CLAIM and any(claim.may_be_called(one.name.text) for claim in self.made_claims)):
                found.setdefault(one.place, one)
        return list(found.values())

    def _all_references(self) -> Iterator[Reference]:
        labels = self.queued_metadata["labels"]
        named = (
            (LOCAL_QUEUE, self.kueue_queue),
            (VOLCANO_QUEUE, labels["volcano.sh/queue-name"] if self.queue.name == QUEUE_LABEL else self.queue),
            (WORKLOAD_PRIORITY_CLASS, labels["kueue.x-k8s.io/priority-class"]),
            (PRIORITY_CLASS, self.priority_class),
        )
        yield from (Reference(self, kind, name) for kind, name in named if name is not None and not name.absent)
        for group in self.groups:
            yield from pod_references(group.pod)

    def parts(self) -> Iterator[View]:
        for pod in self.pods:
            yield pod
            yield from pod.init_containers
            yield from pod.containers

    def pod_labels(self) -> Iterator[Node]:
        return (pod.labels for pod in self.pods)

    def selectors(self) -> Iterator[Site]:
        for pod in self.pods:
            yield from pod_sites(pod.spec)
            yield from (Site(term.node, [term], subject=pod) for term in field_ref_terms(pod.spec))
