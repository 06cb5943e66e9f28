"""A Service, a Deployment or any other object that is not ours. It matters if it refers to a job's pods."""

from collections.abc import Iterator

from jobs_lint.kinds.training_operator.hosts import master_hosts
from jobs_lint.kinds.training_operator.labels import is_operator_key
from jobs_lint.kinds.training_operator.selectors import Selector
from jobs_lint.kubernetes.objects import KubernetesObject
from jobs_lint.kubernetes.selectors import object_sites
from jobs_lint.views.base import View


class OtherObject(KubernetesObject):
    def parts(self) -> Iterator[View]:
        for site, terms in object_sites(self.kind, self.spec):
            if any(is_operator_key(term.key) for term in terms):
                yield Selector(site, self, terms)
        yield from (host for host in master_hosts(self) if host.job)

    @property
    def concerns_us(self) -> bool:
        return any(self.parts())
