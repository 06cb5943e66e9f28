"""Decides where each of a document's problems is reported, and makes its finding."""

from collections.abc import Callable, Iterator
from functools import cache

from jobs_lint.catalogue import Rule
from jobs_lint.config.profiles import Profile
from jobs_lint.engine.findings import Locator
from jobs_lint.engine.sieve import RuleProblems, Sieve
from jobs_lint.engine.suppressions import Suppressions
from jobs_lint.fixes.repairs import Planner, Repair
from jobs_lint.problems import Problem
from jobs_lint.results import Finding
from jobs_lint.syntax.documents import Document
from jobs_lint.syntax.nodes import Node
from jobs_lint.syntax.source import Source
from jobs_lint.views.base import Resource


class Reporter:
    def __init__(
        self, document: Document, profile: Profile, suppressions_in: Callable[[Source], Suppressions | None]
    ) -> None:
        self._document, self._suppressions_in = document, suppressions_in
        self._sieve, self._planner = Sieve(document, profile.enforcers), Planner(document)
        self._locator = cache(lambda home: Locator(home.extent, home, profile))

    def findings(self, problems: RuleProblems, resource: Resource | None) -> Iterator[tuple[Finding, Repair | None]]:
        placed = [(rule, self._placed(rule, problem, resource)) for rule, problem in problems]
        for rule, problem in self._sieve.worth_reporting([(rule, problem) for rule, problem in placed if problem]):
            owner = self._owner_elsewhere(problem.node, resource)
            is_generated = resource and resource.generated
            repair = self._planner.plan(problem.fix) if problem.fix and not is_generated else None
            locator = self._locator(owner.context.document if owner else self._document)
            yield locator.finding(rule, problem, resource, repair), repair

    def _owner_elsewhere(self, node: Node, resource: Resource | None) -> Resource | None:
        return resource.neighbours.owner_of(node) if resource and not self._document.holds(node) else None

    def _placed(self, rule: Rule, problem: Problem, resource: Resource | None) -> Problem | None:
        """A job's fault can show in another object. A comment there or on the job silences it, and gives None."""
        if not resource or self._document.holds(problem.node):
            return problem
        owner = resource.neighbours.owner_of(problem.node)
        if owner and self._is_silenced(rule, problem.node, owner.context.document):
            return None
        # Such as in a runtime, which other jobs use in their own ways.
        if not (owner and (owner.keeps_findings or problem.stays)):
            return problem._replace(node=resource.anchor, related={problem.node: "set here", **problem.related})
        if self._is_silenced(rule, resource.anchor, self._document):
            return None
        return problem._replace(related={**problem.related, resource.name or resource.anchor: "in this job"})

    def _is_silenced(self, rule: Rule, node: Node, document: Document) -> bool:
        if not (suppressions := self._suppressions_in(document.source)):
            return False
        suppressions.note_strings(document)
        return bool(suppressions.covering(rule.name, node.span[0]))
