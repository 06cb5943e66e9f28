"""Checks a tree against a shape.

Besides its problems the check gives a tree in which each faulty field is unknown. Rules get that one, so none of
them reports a misspelt key as a missing one, or reasons from a value of the wrong type.
"""

from typing import NamedTuple

from jobs_lint.problems import Problem
from jobs_lint.schemas.hints import Trail, explain
from jobs_lint.schemas.limits import broken_limit
from jobs_lint.schemas.mistyped import wrong_type
from jobs_lint.schemas.shapes import Consumer, Shape
from jobs_lint.syntax.amendments import Amendments, mapping_in_place_of, string_in_place_of
from jobs_lint.syntax.nodes import Cause, Mapping, Missing, Node, Scalar, Sequence, written
from jobs_lint.syntax.unknowns import PATCH_DIRECTIVES
from jobs_lint.wording import code, listing

# What the API server fills in before it compares a list's items.
_KEY_DEFAULTS = {"protocol": "TCP"}


class SchemaProblems(NamedTuple):
    """A problem has a `target` if another release would accept the value."""

    unknown_fields: list[Problem]
    wrong_types: list[Problem]
    invalid_values: list[Problem]
    missing_fields: list[Problem]
    duplicate_items: list[Problem]


class Validated(NamedTuple):
    node: Node  # the tree as its consumer takes it, with each faulty field unknown
    problems: SchemaProblems


def validate(root: Node, shape: Shape | None, alternatives: dict[int, list[Node]]) -> Validated:
    """With no shape, anything goes. `alternatives` are the entries that a template's branches choose between."""
    if shape is None:
        return Validated(root, SchemaProblems([], [], [], [], []))
    walk = _Walk(shape.schema_release.consumer, alternatives)
    walk.value(root, shape)
    walk.report_missing(root)
    return Validated(walk.amendments.applied_to(root), walk.problems)


class _Walk:
    def __init__(self, consumer: Consumer, alternatives: dict[int, list[Node]]) -> None:
        self.consumer, self.alternatives = consumer, alternatives
        self.null_is_absent_in_maps = consumer.is_crd or consumer.has_go_types
        self.problems = SchemaProblems([], [], [], [], [])
        self.amendments = Amendments(Cause.FAULT)
        self.trail: Trail = []
        self.incomplete: list[tuple[Node, Shape]] = []
        self.without_a_level: set[Node] = set()

    def value(self, node: Node, shape: Shape) -> bool:
        """Returns whether the value can be trusted."""
        if shape.is_object and isinstance(node, Mapping):
            self._mapping(node, shape)
        elif shape.is_array and isinstance(node, Sequence):
            self._sequence(node, shape)
        elif not isinstance(node, Scalar) or type(node.value) not in shape.scalar_types:
            return node.unknown or self._other_type(node, shape)
        if shape.is_limited and (broken := broken_limit(node, shape)):
            self.problems.invalid_values.append(Problem(node, *broken))
            return False
        return True

    def report_missing(self, root: Node) -> None:
        """This comes last, since a key that is astray anywhere in the object is not also missing from its home."""
        for mapping, shape in self.incomplete:
            absent = [name for name in shape.required if mapping[name].absent]
            names = [name for name in absent if not self.amendments.is_replaced(mapping, name)]
            if not names:
                continue
            unnamed = "this document" if mapping is root else "this item"
            message = f"{code(mapping.name) if mapping.name else unnamed} has no {listing(names)}"
            self.problems.missing_fields.append(Problem(mapping[names[0]], message, f"add {listing(names, 'and')}"))
            for name in names:
                self.amendments.forget(mapping, name)
            if not any(mapping.entries):  # an empty mapping is one slip, whatever else it should hold
                self.amendments.leave_open(mapping)

    def _mapping(self, node: Node, shape: Shape) -> None:
        fields, values = shape.fields, shape.values
        self.trail.append((node, shape))
        others = self.alternatives.get(node.start)
        for entry in (*node.entries, *others) if others else node.entries:
            child = fields.get(entry.name, values)
            if child is None:
                if shape.is_closed:
                    self._other_key(entry, node, shape)
            elif child.is_plain_string and type(entry.value) is str:  # noqa: SIM114
                continue
            elif entry.absent and (entry.name in fields or self.null_is_absent_in_maps):
                continue
            elif not self.value(entry, child):
                self.amendments.forget(node, entry.name)
        self.trail.pop()
        for name in shape.required:
            if node[name].absent:
                self.incomplete.append((node, shape))
                break

    def _other_key(self, entry: Node, mapping: Node, shape: Shape) -> None:
        if self.consumer is Consumer.PROTOBUF and (camel := _camel_case(entry.name)) in shape.fields:
            self.amendments.rename(mapping, entry.name, camel)
            if not entry.absent and not self.value(entry, shape.fields[camel]):
                self.amendments.forget(mapping, entry.name)
        elif not (entry.name.startswith(PATCH_DIRECTIVES) or isinstance(written(entry), Missing)):
            self._unknown_key(entry, mapping)

    def _unknown_key(self, entry: Node, mapping: Node) -> None:
        hint = explain(entry, self.trail)
        # Where unknown keys are ignored, only those that are plainly slips are faults.
        if not hint.meant and any(shape.ignores_unknown_keys for _, shape in self.trail):
            return
        if hint.problem.target:  # the release does not have the field, so no rule should reason from it
            self.amendments.forget(mapping, entry.name)
        if hint.lacks_a_level:
            if hint.problem.fix:
                self.problems.unknown_fields.append(hint.problem)
                return
            if mapping in self.without_a_level:  # one slip, however many keys it strands
                return
            self.without_a_level.add(mapping)
        if hint.meant and hint.meant.mapping[hint.meant.key].absent:
            self.amendments.forget(*hint.meant)
        self.problems.unknown_fields.append(hint.problem)

    def _sequence(self, node: Node, shape: Shape) -> None:
        if not (item_shape := shape.items):
            return
        for index, item in enumerate(node.items):
            if item_shape.is_plain_string and type(item.value) is str:
                continue
            if item.absent and self.consumer.has_go_types:  # Go reads it as an empty one
                item = mapping_in_place_of(item, {}) if item_shape.is_object else string_in_place_of(item, "")
                self.amendments.replace(node, index, item)
            if not self.value(item, item_shape):
                self.amendments.forget(node, index)
        if shape.list_keys and self.consumer.is_crd and len(node.items) > 1:
            self._distinct(node, shape.list_keys)

    def _distinct(self, node: Node, keys: list[str]) -> None:
        seen: dict[object, Node] = {}
        for index, item in enumerate(node.items):
            part = item[keys[0]]
            identity = part.text if len(keys) == 1 else (part.text, item[keys[1]].text or _KEY_DEFAULTS.get(keys[1]))
            first = seen.setdefault(identity, item)
            if first is not item and self._has_keys(item, keys) and self._has_keys(first, keys):
                message = f"{code(node.name)} has two items with {keys[0]} {code(part.text)}"
                advice = "remove one: the API server refuses the repeat"
                self.problems.duplicate_items.append(
                    Problem(part, message, advice, {first[keys[0]]: "first given here"})
                )
                self.amendments.forget(node, index)

    def _has_keys(self, item: Node, keys: list[str]) -> bool:
        is_doubtful = any(item[key].unknown or self.amendments.is_replaced(item, key) for key in keys)
        return bool(item[keys[0]]) and not is_doubtful

    def _other_type(self, node: Node, shape: Shape) -> bool:
        is_fraction = type(node.value) is float and shape.schema.get("format") == "quantity"
        if not shape.types or (is_fraction and self.consumer.has_go_types):
            return True
        has_changed = bool(self.trail) and "x-earlier" in self.trail[-1][1].all_fields.get(node.name, ())
        target = shape.schema_release.target if has_changed else ""
        self.problems.wrong_types.append(wrong_type(node, shape)._replace(target=target))
        return False


def _camel_case(name: str) -> str:
    first, *rest = name.split("_")
    return first + "".join(word[:1].upper() + word[1:] for word in rest)
