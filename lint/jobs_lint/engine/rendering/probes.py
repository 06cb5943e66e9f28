"""Renders a chart again with one value changed, to see what that value does."""

from collections.abc import Iterator
from functools import cached_property, reduce
from operator import getitem
from typing import Any, NamedTuple

from jobs_lint.engine.rendering.outputs import CheckSource, Output
from jobs_lint.syntax.nodes import Node, Step
from jobs_lint.workspace.renders.charts import HelmRender
from jobs_lint.workspace.renders.programs import NotRendered, RenderFailed

MARK = "zqz"  # no chart has it, and it is legal in any name
_MOST_PROBES = 100  # for one render


class Value(NamedTuple):
    """An entry or item at any depth of a values file."""

    root: Node
    path: tuple[Step, ...]
    node: Node

    @property
    def children(self) -> "list[Value]":
        return [Value(self.root, (*self.path, step), child) for step, child in self.node.children()]

    @property
    def is_blank(self) -> bool:
        return self.node.absent or self.node.value == ""

    def descendants(self) -> "Iterator[Value]":
        for child in self.children:
            yield child
            yield from child.descendants()


def values_in(root: Node | None) -> list[Value]:
    return list(Value(root, (), root).descendants()) if root else []


class Probes:
    """Each gives None if the chart does not render so, or if too many have been tried."""

    def __init__(self, render: HelmRender, check: CheckSource) -> None:
        self.render, self._check = render, check
        self._tried: dict[tuple[str, Value], Output | None] = {}

    @cached_property
    def values(self) -> list[Value]:
        """The run's own, and then the chart's."""
        return values_in(self.render.values) + values_in(self.render.chart.defaults)

    def is_the_runs(self, value: Value) -> bool:
        return value.root is self.render.values

    def changed(self, value: Value) -> Output | None:
        return self._output("changed", value)

    def renamed(self, value: Value) -> Output | None:
        """With MARK at the end of its key."""
        return self._output("renamed", value)

    def without(self, value: Value) -> Output | None:
        """Only for a run's own value, which then falls back on the chart's."""
        return self._output("without", value)

    @cached_property
    def with_blanks_filled(self) -> Output | None:
        """With a value for each default that is null or empty."""
        defaults = self.render.chart.defaults
        data, blanks = defaults.data(), [value for value in values_in(defaults) if value.is_blank]
        for value in blanks:
            _parent_in(data, value)[value.path[-1]] = "1"  # which does as a name and as a number
        return self._try(data, is_the_runs=False) if blanks else None

    def _output(self, change: str, value: Value) -> Output | None:
        if (change, value) not in self._tried and len(self._tried) < _MOST_PROBES:
            self._tried[change, value] = self._try(_edited(value, change), is_the_runs=self.is_the_runs(value))
        return self._tried.get((change, value))

    def _try(self, data: object, *, is_the_runs: bool) -> Output | None:
        try:
            text = self.render.output(values=data) if is_the_runs else self.render.output(defaults=data)
        except (RenderFailed, NotRendered):
            return None
        return Output(self.render.path, text, self._check)


def _edited(value: Value, change: str) -> object:
    data = value.root.data()
    parent, step = _parent_in(data, value), value.path[-1]
    if change == "changed":
        parent[step] = _other_than(parent[step])
    elif change == "renamed":
        parent[f"{step}{MARK}"] = parent.pop(step)
    else:
        del parent[step]
    return data


def _parent_in(data: Any, value: Value) -> Any:
    return reduce(getitem, value.path[:-1], data)


def _other_than(scalar: object) -> object:
    if isinstance(scalar, bool):
        return not scalar
    return scalar + 1 if isinstance(scalar, int | float) else f"{scalar or ''}{MARK}"
