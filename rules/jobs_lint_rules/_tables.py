"""Field checks as tables: a path, and what must hold there.

A path's steps are joined by dots. `*` stands for each item of a list, and `a|b` for either field.
"""

import re
from collections.abc import Callable, Iterable
from functools import cached_property, lru_cache
from typing import Any

from jobs_lint.rule import Node, Problem, code, listing, suggest

Check = Callable[[Node], Problem | None]


def is_empty(node: Node) -> bool:
    """As in Go, an empty string or list is as good as absent."""
    return node.absent or node.value == "" or (node.items == [] and not node.open)


def required(node: Node) -> Problem | None:
    if is_empty(node):
        return Problem(node, f"{code(node.name)} is {'missing' if node.absent else 'empty'}", "give it a value")
    return None


def must(test: Callable[[Any], object], complaint: str, advice: str, *, even_empty: bool = False) -> Check:
    """A check of one scalar. Kubernetes skips most of them for an empty string."""
    passes = lru_cache(maxsize=1024, typed=True)(test)

    def check(node: Node) -> Problem | None:
        value = node.value
        if value is None or (value == "" and not even_empty) or passes(value):
            return None
        return Problem(node, f"{node.name} {code(value)} {complaint}".lstrip(), advice)

    return check


def matching(pattern: str, longest: int = 2**20) -> Callable[[str], object]:
    return lambda text: len(text) <= longest and re.fullmatch(pattern, text)


def one_of(*choices: str, even_empty: bool = False) -> Check:
    def check(node: Node) -> Problem | None:
        if node.text in choices or not (node.text or even_empty):
            return None
        return Problem(node, f"{code(node.name or 'this')} cannot be {code(node.text)}", suggest(node.text, choices))

    return check


def between(low: int, high: int) -> Check:
    return must(lambda value: low <= value <= high, "is out of range", f"use {low} to {high}")


def at_least(low: int) -> Check:
    return must(lambda value: value >= low, "is negative" if low == 0 else f"is below {low}", f"use {low} or more")


def at_most_one(*names: str, needed: bool = False) -> Check:
    """Of these fields, or with no names of all that are mappings, only one may be set."""

    def check(node: Node) -> Problem | None:
        given = [
            entry
            for entry in node.entries
            if (entry.name in names if names else entry.value is None) and entry and not is_empty(entry)
        ]
        if len(given) > 1:
            message = f"{listing((entry.name for entry in given), 'and')} exclude each other"
            return Problem(given[1].key, message, "keep one of them", {given[0].key: "also set"})
        if needed and not given and not any(node[name].unknown for name in names):
            return Problem(
                node, f"{code(node.name) if node.name else 'this item'} sets none of {listing(names)}", "add one"
            )
        return None

    return check


def exactly_one(*names: str) -> Check:
    return at_most_one(*names, needed=True)


def when(field: str, values: Iterable[object], *, needs: str = "", forbids: str = "", negate: bool = False) -> Check:
    """While `field` has one of these values (or, negated, none of them), another must or must not be set."""
    choices = list(values)

    def state(switch: Node) -> str:
        return f"{field} is {'not set' if switch.absent else code(switch.value)}"

    def check(node: Node) -> Problem | None:
        switch = node[field]
        if switch.unknown or (switch.value in choices) == negate:
            return None
        if needs and is_empty(needed := node.get(*needs.split("."))):
            return Problem(
                switch or needed, f"{state(switch)}, which needs {code(needs)}", f"add {code(needs)}, or change {field}"
            )
        if forbids in node.fields and (banned := node[forbids]) and not is_empty(banned) and banned.value is not False:
            related = {switch: "set here"} if switch else {}
            return Problem(
                banned,
                f"{code(forbids)} is not allowed while {state(switch)}",
                f"remove it, or change {field}",
                related,
            )
        return None

    return check


def repeats(nodes: Iterable[Node]) -> list[tuple[Node, Node]]:
    """Each scalar that equals an earlier one, with that one."""
    seen: dict[str, Node] = {}
    return [(node, first) for node in nodes if node.text and (first := seen.setdefault(node.text, node)) is not node]


Rows = dict[str, Check | tuple[Check, ...]]


def under(prefix: str, rows: Rows) -> Rows:
    return {f"{prefix}.{path}".rstrip("."): checks for path, checks in rows.items()}


class Table:
    """Rows for one definition of the bundled schemas, against which the tests check their paths.

    Name it like `PodSpec` if it is Kubernetes' own, or else with its file, like `mpi-operator/MPIJobSpec`. If the
    table serves several versions of a kind, join their definitions with `|`.
    """

    def __init__(self, definition: str, *parts: Rows) -> None:
        self.definition = definition
        self._parts = parts

    @cached_property
    def _root(self) -> "_Step":
        return _Step([(path, checks) for rows in self._parts for path, checks in rows.items()])

    def problems(self, node: Node) -> list[Problem]:
        found: list[Problem] = []
        if node:
            self._root.visit(node, found)
        return found


class _Step:
    """The rows at and below one place. Those below are sorted out when a manifest first goes there."""

    def __init__(self, rows: list[tuple[str, Check | tuple[Check, ...]]]) -> None:
        self.checks: list[Check] = []
        self.required: list[str] = []
        self.rows: dict[str, list[tuple[str, Check | tuple[Check, ...]]]] = {}
        self.steps: dict[str, _Step] = {}
        for path, checks in rows:
            listed = checks if isinstance(checks, tuple) else (checks,)
            first, _, rest = path.partition(".")
            if not path:
                self.checks += [check for check in listed if check is not required]
            for name in first.split("|") if path else ():
                self.rows.setdefault(name, []).append((rest, checks))
                if not rest and required in listed:
                    self.required.append(name)

    def visit(self, node: Node, found: list[Problem]) -> None:
        for check in self.checks:
            if problem := check(node):
                found.append(problem)
                return
        fields, rows = node.fields, self.rows
        for name in self.required:
            if not (name in fields and fields[name].text) and (problem := required(node[name])):
                found.append(problem)
        for name, child in fields.items():
            if name in rows and child:
                step = self.steps.get(name) or self._step(name)
                if step.rows or len(step.checks) > 1:
                    step.visit(child, found)
                elif step.checks and (problem := step.checks[0](child)):  # most steps; this saves them a call
                    found.append(problem)
        if node.items and "*" in rows:
            each = self.steps.get("*") or self._step("*")
            for item in filter(None, node.items):
                each.visit(item, found)

    def _step(self, name: str) -> "_Step":
        self.steps[name] = _Step(self.rows[name])
        return self.steps[name]
