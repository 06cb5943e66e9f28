"""Turns a rule's problem into a finding: positions, field path, excerpt and fix."""

from functools import cached_property

from jobs_lint.catalogue import Rule
from jobs_lint.config.profiles import Profile
from jobs_lint.engine.redaction import Redactor
from jobs_lint.fixes.repairs import Repair
from jobs_lint.problems import Problem
from jobs_lint.results import Excerpt, Finding, Related
from jobs_lint.syntax.documents import Document
from jobs_lint.syntax.extents import Extent
from jobs_lint.syntax.nodes import Missing, Node, Step, written
from jobs_lint.views.base import Resource

_EXCERPT_WIDTH = 160


class Locator:
    """With no document, the problems are about text that is no part of a tree."""

    def __init__(self, extent: Extent, document: Document | None, profile: Profile) -> None:
        self.extent, self.document, self.profile = extent, document, profile

    @cached_property
    def _redactor(self) -> Redactor:
        return Redactor(self.extent, self.document)

    def finding(self, rule: Rule, problem: Problem, resource: Resource | None, repair: Repair | None) -> Finding:
        node, source = problem.node, self.extent.source
        start, end = node.span
        field, stable_field = self._fields(node, resource)
        message, advice = problem.message, problem.help
        if resource and problem.target and problem.target not in resource.targets.chosen:
            message += f" (assuming {resource.targets.label(problem.target)}; see --target)"
        if self.document and self.document.helm_source:
            message += f" (from {self.document.helm_source})"
        message, advice, field, stable_field = (
            self._redacted(text, (node, *problem.related)) for text in (message, advice, field, stable_field)
        )
        return Finding(
            rule.name,
            rule.group,
            self.profile.severities.get(rule.name, problem.severity or rule.severity).value,
            message,
            advice,
            source.path,
            *source.position(start),
            *source.position(end),
            f"{resource.kind}/{resource.display_name}".rstrip("/") if resource else "",
            field,
            tuple(self._related(place, note) for place, note in problem.related.items()),
            None if repair is None else "safe" if repair.safe else "unsafe",
            stable_field,
            self.excerpt(start, end),
        )

    def _redacted(self, text: str, places: tuple[Node, ...]) -> str:
        for place in (place.owner for place in places if place.source is self.extent.source):
            text = self._redactor.message(text, min(place.span[0], place.key.span[0]), place.end)
        return text

    def _related(self, node: Node, message: str) -> Related:
        start, end = node.span
        is_here = self.document and self.document.holds(node)
        excerpt = self.excerpt(start, end) if is_here else None
        return Related(node.source.path, *node.source.position(start), message, excerpt)

    def excerpt(self, start: int, end: int) -> Excerpt:
        first, last = self.extent.source.line_span(start)
        if last - first > _EXCERPT_WIDTH:  # minified JSON is one long line
            first = max(first, start - _EXCERPT_WIDTH // 2)
            last = min(last, first + _EXCERPT_WIDTH)
        return Excerpt(self._redactor.text(first, last), start - first, min(end, last) - first)

    def _fields(self, node: Node, resource: Resource | None) -> tuple[str, str]:
        if not self.document:
            return "", ""
        steps = self.document.outline.lineage(node)
        if resource and (own := self.document.outline.lineage(resource.node)) == steps[: len(own)]:
            steps = _as_consumer_spells(steps[len(own) :], resource.node)
        return _field_paths(steps, node)


def _as_consumer_spells(steps: list[tuple[Step, Node]], parent: Node) -> list[tuple[Step, Node]]:
    """Protobuf takes a key in two spellings. Paths use the one that the checked tree has."""
    spelt: list[tuple[Step, Node]] = []
    for step, node in steps:
        if isinstance(step, str) and step not in parent.fields:
            step = next((key for key, entry in parent.fields.items() if entry.name == step), step)
        spelt.append((step, node))
        parent = written(parent.child(step))
    return spelt


def _field_paths(steps: list[tuple[Step, Node]], node: Node) -> tuple[str, str]:
    """A node's path with list items numbered, and the same with list items named."""
    missing: list[str] = []
    while isinstance(node, Missing):
        missing.insert(0, f".{node.name}")
        node = node.parent
    numbered = [f".{step}" if isinstance(step, str) else f"[{step}]" for step, _ in steps]
    named = [f".{step}" if isinstance(step, str) else f"[{_name_of(item)}]" for step, item in steps]
    return "".join(numbered + missing).lstrip("."), "".join(named + missing).lstrip(".")


def _name_of(item: Node) -> str:
    return written(item.fields["name"]).text if "name" in item.fields else ""
