"""CEL values that know where they were written, and what a template may add to them."""

from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from celpy import celtypes
from celpy.evaluation import CELEvalError

from jobs_lint.syntax.nodes import Mapping as MappingNode
from jobs_lint.syntax.nodes import Node
from jobs_lint.syntax.nodes import Sequence as SequenceNode
from jobs_lint.syntax.unknowns import is_undecided

Value = Any  # one of the library's types, or an error: in CEL, `false && error` is false

UNKNOWN: Value = CELEvalError("unknown")


class NotSet(CELEvalError):
    """A key was read that is not there, or a null was computed with."""


class Placed(NamedTuple):
    value: Value
    place: Node


class Record(celtypes.MapType):
    def __init__(self, fields: Mapping[str, Placed], node: Node, *, is_open: bool = False) -> None:
        super().__init__({celtypes.StringType(name): field.value for name, field in fields.items()})
        self._fields, self._node, self.is_open = fields, node, is_open

    def place_of(self, name: str) -> Node:
        return self._fields[name].place if name in self._fields else self._node[name]


class Summary(Record):
    """A record that always has all its fields. As in protobuf, `has` is false for one that is null or empty."""


class Items(celtypes.ListType):
    """A list that may hold more than is written ends in UNKNOWN."""

    def __init__(self, items: Iterable[tuple[Value, Node | None]], *, is_open: bool = False) -> None:
        listed = list(items)
        super().__init__([*(value for value, _ in listed), *[UNKNOWN] * is_open])
        self.places = [place for _, place in listed]


def placed(node: Node) -> Placed:
    return Placed(value_of(node), node)


def value_of(node: Node) -> Value:
    """Null fields are left out, as the API server drops them."""
    if isinstance(node, MappingNode):
        return record_of(node)
    if isinstance(node, SequenceNode):
        return Items(map(placed, node), is_open=node.open)
    return UNKNOWN if is_undecided(node) else scalar(node.value)


def record_of(node: Node) -> Record:
    fields = {name: placed(child) for name, child in node.fields.items() if not child.absent}
    return Record(fields, node, is_open=node.open)


def scalar(value: object) -> Value:
    if isinstance(value, bool):
        return celtypes.BoolType(value)
    if isinstance(value, int) and abs(value) < 2**63:
        return celtypes.IntType(value)
    if isinstance(value, int | float):
        return celtypes.DoubleType(value)
    return None if value is None else celtypes.StringType(str(value))


def is_open(collection: Value) -> bool:
    if isinstance(collection, list):
        return any(item is UNKNOWN for item in collection)
    return isinstance(collection, Record) and collection.is_open


def is_number(value: Value) -> bool:
    return isinstance(value, int | float) and not isinstance(value, celtypes.BoolType)


def error_among(values: Iterable[Value]) -> CELEvalError | None:
    """An unknown value beats an error, since it may turn out to decide the result."""
    errors = [value for value in values if isinstance(value, CELEvalError)]
    return next((error for error in errors if error is UNKNOWN), errors[0] if errors else None)


def shown(value: Value) -> str:
    if isinstance(value, CELEvalError):
        return "?"
    if isinstance(value, dict):
        return "{" + ", ".join(f"{key}: {shown(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list):
        return ", ".join(map(shown, value))
    if isinstance(value, celtypes.BoolType):
        return "true" if value else "false"
    if isinstance(value, float):
        return f"{float(value):.3f}".rstrip("0").rstrip(".")
    return "none" if value is None else str(value)


def failure_in(result: Value) -> str:
    """Why it is neither true nor false. Empty if it is one of them."""
    if isinstance(result, CELEvalError):
        return str(result.args[0])
    return "" if isinstance(result, celtypes.BoolType) else "the result is neither true nor false"
