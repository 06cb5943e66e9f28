"""Which of the rules' problems are worth a finding."""

from collections.abc import Iterator
from typing import NamedTuple

from jobs_lint.catalogue import Rule
from jobs_lint.problems import Problem
from jobs_lint.syntax.documents import Document
from jobs_lint.views.base import Resource


class Raised(NamedTuple):
    rule: Rule
    problem: Problem
    resource: Resource | None


def worth_reporting(raised: list[Raised], document: Document) -> Iterator[Raised]:
    """One fault, one finding: drops repeats through anchors, superseded rules and branches that never meet."""
    branches = document.branches
    seen = {(name, one.problem.node.span) for one in raised for name in one.rule.supersedes}
    for one in raised:
        problem, node = one.problem, one.problem.node
        places = [place.span[0] for place in (node, *problem.related) if document.holds(place)]
        if branches and not all(branches.coincide(a, b) for a in places for b in places):
            continue
        if not document.holds(node) and one.resource:
            # The fault shows in another object, such as a TrainJob's runtime, but it is this one's to settle.
            anchor = one.resource.anchor
            one = one._replace(problem=problem._replace(node=anchor, related={node: "set here", **problem.related}))
        # Several keys can be missing from one mapping, and all their findings point at it.
        key = (one.rule.name, one.problem.node.span)
        detailed = (one.rule.name + node.name, key[1]) if node.absent else key
        if key not in seen and detailed not in seen:
            seen.add(detailed)
            yield one
