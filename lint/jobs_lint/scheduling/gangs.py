"""Which of a job's pods must run at the same time."""

from collections.abc import Hashable

from jobs_lint.kubernetes.workloads import PodGroup, Workload
from jobs_lint.views.numbers import Number

Gang = dict[PodGroup, Number]  # the least number of pods of each group


def gangs_of(job: Workload) -> list[Gang]:
    """Each must fit by itself. A group whose count is unknown is left out, so a sum is a lower bound."""
    gangs: dict[Hashable, Gang] = {}
    for group in live_groups(job):
        if (count := group.count_at_once) and count.value > 0:
            gangs.setdefault(group.stage, {})[group] = count
    return list(gangs.values())


def live_groups(job: Workload) -> list[PodGroup]:
    """Those that may have a pod."""
    if job.is_template:
        return []
    return [group for group in job.groups if not group.largest_count or group.largest_count.value > 0]
