"""Checks a tree against a shape.

Whatever the walk finds wrong it also marks unknown in the tree. Rules run afterwards, so none of them reports
a misspelt key as a missing one, or reasons from a value of the wrong type.
"""

from typing import NamedTuple

from jobs_lint.fixes.edits import SetValue, safe_fix
from jobs_lint.problems import Problem
from jobs_lint.schemas.hints import Trail, explain
from jobs_lint.schemas.limits import broken_limit
from jobs_lint.schemas.shapes import Consumer, Shape
from jobs_lint.syntax.causes import NO_BREAK_SPACE
from jobs_lint.syntax.nodes import Mapping, Node, Null, Scalar, Sequence, Unknown, empty, forget, leave_open
from jobs_lint.syntax.scalars import Timestamp
from jobs_lint.wording import code, listing

_NOUNS = {
    "string": "a string",
    "integer": "an integer",
    "number": "a number",
    "boolean": "a boolean",
    "object": "a mapping",
    "array": "a list",
    "null": "null",
}
_SCALAR_NOUNS = {str: "a string", int: "a number", float: "a number", bool: "a boolean", Timestamp: "a date"}
# What the API server fills in before it compares a list's items.
_KEY_DEFAULTS = {"protocol": "TCP"}


class SchemaProblems(NamedTuple):
    """A problem has a `target` if another release would accept the value."""

    unknown_fields: list[Problem]
    wrong_types: list[Problem]
    invalid_values: list[Problem]
    missing_fields: list[Problem]
    duplicate_items: list[Problem]


def check(root: Node, shape: Shape, alternatives: dict[int, list[Node]], *, lenient: bool = False) -> SchemaProblems:
    """A `lenient` reader ignores unknown keys, so only those that are plainly slips are faults."""
    walk = _Walk(shape.schema_release.consumer, alternatives, lenient)
    walk.value(root, shape)
    # A key that was found astray further down the file is not also missing from its home.
    missing = [one for one in walk.problems.missing_fields if (one.node.owner.start, one.node.name) not in walk.astray]
    return walk.problems._replace(missing_fields=missing)


class _Walk:
    def __init__(self, consumer: Consumer, alternatives: dict[int, list[Node]], lenient: bool) -> None:
        self.consumer = consumer
        self.lenient = lenient
        self.alternatives = alternatives
        self.problems = SchemaProblems([], [], [], [], [])
        self.trail: Trail = []
        self.opened: set[int] = set()
        self.missing_levels: set[int] = set()
        self.astray: set[tuple[int, str]] = set()  # the offset of a mapping, and a key that belongs in it

    def value(self, node: Node, shape: Shape) -> bool:
        """Returns whether the value can be trusted."""
        kind = type(node)
        if kind is Mapping and shape.is_object:
            self._mapping(node, shape)
        elif kind is Sequence and shape.is_array:
            self._sequence(node, shape)
        elif kind is not Scalar or type(node.value) not in shape.scalar_types:
            return kind is Unknown or self._other_type(node, shape)
        if shape.is_limited and (broken := broken_limit(node, shape)):
            self.problems.invalid_values.append(Problem(node, *broken))
            return False
        return True

    def _mapping(self, node: Node, shape: Shape) -> None:
        fields, values = shape.fields, shape.values
        self.trail.append((node, shape))
        entries = tuple(node.fields.values())
        for entry in (*entries, *self.alternatives.get(node.start, ())) if self.alternatives else entries:
            child = fields.get(entry.name, values)
            if child is None:
                if shape.is_closed:
                    self._stranger(entry, node, shape)
            elif child.is_plain_string and type(entry.value) is str:  # noqa: SIM114
                continue
            elif type(entry) is Null and (entry.name in fields or self.consumer in (Consumer.CRD, Consumer.BUILT_IN)):
                continue
            elif not self.value(entry, child):
                forget(node, entry.name)
        self.trail.pop()
        for name in shape.required:
            if node[name].absent:
                self._lacks(node, [name for name in shape.required if node[name].absent])

    def _lacks(self, node: Node, names: list[str]) -> None:
        owner = code(node.name) if node.name else "this item" if self.trail else "this document"
        message, advice = f"{owner} has no {listing(names)}", f"add {listing(names, 'and')}"
        self.problems.missing_fields.append(Problem(node[names[0]], message, advice))
        for name in names:
            forget(node, name)
        if not any(node.entries):  # an empty mapping is one slip, whatever else it should hold
            leave_open(node)

    def _stranger(self, entry: Node, mapping: Node, shape: Shape) -> None:
        if type(entry) is Unknown and entry.written.owner is not entry.written:
            return  # not written here: the mark of an earlier fault
        if self.consumer is Consumer.PROTOBUF and (camel := _camel_case(entry.name)) in shape.fields:
            mapping.fields[camel] = mapping.fields.pop(entry.name, entry)
            if not entry.absent and not self.value(entry, shape.fields[camel]):
                forget(mapping, camel)
            return
        if entry.name.startswith(("$patch", "$setElementOrder", "$retainKeys")):
            return
        hint = explain(entry, self.trail)
        if self.lenient and not hint.meant:
            return
        if hint.target:  # the release does not have the field, so no rule should reason from it
            forget(mapping, entry.name)
        home, name = hint.meant or (mapping, "")
        if not hint.meant:
            for near in () if mapping.start in self.opened else (mapping, *mapping.entries):
                leave_open(near)
            self.opened.add(mapping.start)
        elif home:
            self.astray.add((home.start, name))
            if home[name].absent:
                forget(home, name)
        elif not hint.fix:
            # A whole level is left out. That is one slip, however many keys it strands.
            if mapping.start in self.missing_levels:
                return
            self.missing_levels.add(mapping.start)
            for near in (mapping, home.owner):
                leave_open(near)
        self.problems.unknown_fields.append(
            Problem(entry.key, hint.message, hint.help, fix=hint.fix, target=hint.target)
        )

    def _sequence(self, node: Node, shape: Shape) -> None:
        if not (item_shape := shape.items):
            return
        for index, item in enumerate(node.items):
            if item_shape.is_plain_string and type(item.value) is str:
                continue
            if item.absent and self.consumer is Consumer.BUILT_IN:  # Go reads it as an empty one
                item = node.items[index] = empty(item, is_mapping=item_shape.is_object)
            if not self.value(item, item_shape):
                node.items[index] = Unknown(item)
        if shape.list_keys and self.consumer is Consumer.CRD and len(node.items) > 1:
            self._distinct(node, shape.list_keys)

    def _distinct(self, node: Node, keys: list[str]) -> None:
        seen: dict[object, Node] = {}
        for index, item in enumerate(node.items):
            part = item[keys[0]]
            identity = part.text if len(keys) == 1 else (part.text, item[keys[1]].text or _KEY_DEFAULTS.get(keys[1]))
            if (first := seen.setdefault(identity, item)) is not item and not any(
                one[key].unknown for key in keys for one in (item, first)
            ):
                message = f"{code(node.name)} has two items with {keys[0]} {code(part.text)}"
                advice = "remove one: the API server refuses the repeat"
                self.problems.duplicate_items.append(
                    Problem(part, message, advice, {first[keys[0]]: "first given here"})
                )
                node.items[index] = Unknown(item)

    def _other_type(self, node: Node, shape: Shape) -> bool:
        is_fraction = type(node.value) is float
        if not shape.types or (
            is_fraction and self.consumer is Consumer.BUILT_IN and "quantity" in shape.schema.values()
        ):
            return True
        wanted = " or ".join(_NOUNS[kind] for kind in shape.types)
        subject = code(node.name) if node.name else "this item"
        found = _SCALAR_NOUNS.get(type(node.value)) or {Mapping: "a mapping", Sequence: "a list"}.get(
            type(node), "null"
        )
        message, advice, fix = f"{subject} must be {wanted}, not {found}", f"write {wanted}", None
        if type(node) is Scalar and "enum" in shape.schema:
            advice = f"use {listing(filter(None, shape.schema['enum']))}"
        elif type(node) is Scalar and "string" in shape.types:
            message = f"{code(node.text)} is {found} here, but {subject} must be {wanted}"
            advice, fix = f'quote it: "{node.text}"', safe_fix(SetValue(node, node.text))
        elif "integer" in shape.types and node.text.isascii() and node.text.isdecimal() and len(node.text) < 10:
            advice, fix = "remove the quotes", safe_fix(SetValue(node, int(node.text)))
        elif NO_BREAK_SPACE in node.text:
            advice = "replace the no-break space (U+00A0) here with an ordinary one"
        elif shape.is_array and node:
            advice = "begin each item with `- `"
        elif shape.is_object and type(node) is Sequence:
            advice = "write `key: value` lines, with no `- ` before them"
        elif type(node) is Mapping and "string" in shape.types:
            advice = "if it is text with a colon or braces in it, quote it"
        dated = "x-earlier" in self.trail[-1][1].all_fields.get(node.name, ()) if self.trail else False
        self.problems.wrong_types.append(
            Problem(node, message, advice, fix=fix, target=shape.schema_release.target if dated else "")
        )
        return False


def _camel_case(name: str) -> str:
    first, *rest = name.split("_")
    return first + "".join(word[:1].upper() + word[1:] for word in rest)
