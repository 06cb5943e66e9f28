"""Tasks that wait for each other, in v1 graphs and compiled pipelines alike."""

from collections.abc import Iterator

from jobs_lint.kinds.pipelines.graphs import Graph
from jobs_lint.rule import Problem, Severity
from jobs_lint_rules.groups import PIPELINES

_LONGEST_PATH = 8


@PIPELINES.rule(Severity.ERROR)
def task_cycle(graph: Graph) -> Iterator[Problem]:
    """Tasks wait for each other in a circle.

    None of them can ever start. Each cycle is reported once, at the reference that closes it.
    """
    for names, reference in graph.cycles():
        path = " -> ".join([*_shortened(names), names[0]])
        yield Problem(reference, f"tasks wait for each other: {path}", "remove one of these links")


def _shortened(names: list[str]) -> list[str]:
    if len(names) <= _LONGEST_PATH:
        return names
    first, middle, last = names[:4], names[4:-2], names[-2:]
    return [*first, f"… ({len(middle)} more)", *last]
