"""The questions that every kind of job answers, so that a rule is written once for all of them."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence

from jobs_lint.kubernetes.objects import KubernetesObject
from jobs_lint.kubernetes.pods import Container, Pod
from jobs_lint.kubernetes.selectors import Site, field_ref_terms, pod_sites
from jobs_lint.syntax.nodes import Node
from jobs_lint.views.base import View
from jobs_lint.views.numbers import Number

Variables = dict[str, str | None]  # None for a value that is unknown, or differs from pod to pod


class PodGroup(View):
    """Pods that are made from one template."""

    def __init__(self, role: str, count: Number | None, pod: Pod) -> None:
        self.node, self.resource = pod.node, pod.resource
        self.role, self.count, self.pod = role, count, pod  # the count is None if it is unknown

    @property
    def largest_count(self) -> Number | None:
        """How many pods there are when the job has grown as far as it may."""
        return self.count

    def injected_variables(self, container: Container) -> Variables:
        """The variables that the controller certainly sets in one of the pod's containers."""
        return {}

    def host_name(self, index: int) -> str | None:
        """The name by which the job's other pods reach one of these. None if it has none, or it is unknown."""
        return None


class Workload(KubernetesObject, ABC):
    """An object that makes pods."""

    is_template = False  # it makes no pods until another object refers to it
    writes_whole_pods = True  # false where its pods are only changes to those of another object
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
    def pods(self) -> list[Pod]:
        """The pod templates that are written in this object. Pod rules visit these."""
        return [group.pod for group in self.groups]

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
