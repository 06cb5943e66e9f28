"""ResourceFlavors, and which pods may take one."""

from typing import NamedTuple

from jobs_lint.kinds.platform import RESOURCE_FLAVOR
from jobs_lint.kubernetes.machines import Taint
from jobs_lint.kubernetes.objects import KubernetesObject
from jobs_lint.kubernetes.workloads import PodSet
from jobs_lint.scheduling.matching import Labels, Requirement, Selector, equalities, labels_in, node_choice
from jobs_lint.scheduling.tolerations import UNKNOWN_TOLERATION, Toleration, taints_in, tolerates, tolerations_in
from jobs_lint.syntax.nodes import Node
from jobs_lint.views.base import Neighbours


class Flavor(NamedTuple):
    name: Node  # in the ClusterQueue
    definition: KubernetesObject | None  # None if it is unknown

    @property
    def labels(self) -> Labels:
        return labels_in(self.definition.spec["nodeLabels"]) if self.definition else {}

    @property
    def selector(self) -> Selector:
        """What admission adds to the pods' `nodeSelector`."""
        return equalities(self.definition.spec["nodeLabels"]) if self.definition else ()

    @property
    def tolerations(self) -> tuple[Toleration, ...]:
        return tolerations_in(self.definition.spec["tolerations"]) if self.definition else (UNKNOWN_TOLERATION,)

    def refusal(self, pod_set: PodSet) -> Requirement | Taint | None:
        """What certainly keeps these pods from it. Only its own label keys count."""
        if not self.definition:
            return None
        spec, labels = pod_set.pod.spec, self.labels
        choice = node_choice(spec)
        if choice.matches(labels, is_open=True) is False:
            return next(one for one in choice.requirements if one.matches(labels, is_open=True) is False)
        if pod_set.pod.partial or pod_set.group.is_assumed:  # it may have more tolerations than are seen
            return None
        tolerations = (*tolerations_in(spec["tolerations"]), *self.tolerations)
        taints = taints_in(self.definition.spec["nodeTaints"])
        return next((taint for taint in taints if tolerates(tolerations, taint) is False), None)


def flavor_named(name: Node, neighbours: Neighbours) -> Flavor:
    return Flavor(name, neighbours.named(RESOURCE_FLAVOR, name.text).found)
