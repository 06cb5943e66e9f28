"""What each of a job's roles asks of its queue."""

from typing import NamedTuple

from jobs_lint.kinds.platform import LIMIT_RANGE
from jobs_lint.kubernetes.quantities import UNIT
from jobs_lint.kubernetes.workloads import PodSet
from jobs_lint.scheduling.amounts import Amount, Amounts
from jobs_lint.scheduling.defaults import NO_DEFAULTS, UNKNOWN_DEFAULTS, Defaults, defaults_of
from jobs_lint.scheduling.demands import Order, demand_of
from jobs_lint.scheduling.kueue.flavors import Flavor
from jobs_lint.scheduling.kueue.queues import ResourceGroup
from jobs_lint.scheduling.kueue.quotas import counted
from jobs_lint.scheduling.kueue.routes import Route

PODS = "pods"
_PREBUILT = "kueue.x-k8s.io/prebuilt-workload-name"


class Need(NamedTuple):
    """Every figure is a lower bound."""

    pod_set: PodSet
    each: Amounts  # what one pod asks for, with the pod itself as one of `pods`
    is_open: bool  # it may ask for other resources too

    @property
    def pod_count(self) -> int:
        return max(self.pod_set.size.value, 0) if self.pod_set.size else 0

    def total(self, resource: str) -> int:
        return counted(resource, self.each[resource].value) * self.pod_count if resource in self.each else 0

    def draws_on(self, group: ResourceGroup) -> bool:
        """Even a request for none takes a flavor."""
        return not group.resources.isdisjoint(self.each)

    def usable_flavors(self, group: ResourceGroup) -> list[Flavor]:
        return [flavor for flavor in group.flavors if flavor.refusal(self.pod_set) is None]


def needs_of(route: Route, defaults: Defaults) -> list[Need]:
    metadata = route.job.queued_metadata
    if metadata["labels"][_PREBUILT] or metadata["annotations"][_PREBUILT]:  # that Workload says what is needed
        return []
    return [_need(pod_set, defaults) for pod_set in route.job.pod_sets]


def known_defaults(route: Route) -> Defaults:
    ranges = route.job.neighbours.listed(LIMIT_RANGE, route.namespace) if route.namespace else None
    return UNKNOWN_DEFAULTS if ranges is None else defaults_of(ranges)


def likely_defaults(route: Route) -> Defaults:
    """Most namespaces have no LimitRange, and a cluster file cannot list a kind of which there is none."""
    defaults = known_defaults(route)
    if defaults is not UNKNOWN_DEFAULTS:
        return defaults
    ranges = route.job.neighbours.every(LIMIT_RANGE).where(route.job.may_share_namespace)
    return defaults if ranges.may_exist else NO_DEFAULTS


def _need(pod_set: PodSet, defaults: Defaults) -> Need:
    demand = demand_of(pod_set.pod, defaults, Order.KUEUE)
    itself = Amount(UNIT, pod_set.size.node if pod_set.size else pod_set.pod.node)
    return Need(pod_set, {**demand.requests, PODS: itself}, demand.is_open)
