"""What the rules for Trainer share."""

from collections.abc import Iterable, Iterator

from jobs_lint.kinds.trainer.plans import Plan
from jobs_lint.kinds.trainer.stock import on_a_stock_runtime
from jobs_lint.kubernetes.pods import Pod
from jobs_lint.rule import Problem


def lacks_container(pod: Pod, name: str) -> bool:
    """Trainer's webhook looks among the init containers too."""
    if not pod.lists_every_container or pod.spec["initContainers"].open:
        return False
    return all(one.name and one.name.text != name for one in pod.all_containers)


def resting_on(plan: Plan, problems: Iterable[Problem]) -> Iterator[Problem]:
    """What rests on a stock runtime is a warning, since a cluster's copy may differ."""
    for problem in problems:
        yield on_a_stock_runtime(problem, plan.job.anchor) if plan.is_assumed else problem
