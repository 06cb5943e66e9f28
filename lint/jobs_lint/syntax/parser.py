"""Builds the nodes of one YAML document from libyaml's events."""

import re
from collections.abc import Callable
from copy import copy
from typing import Any, NamedTuple

from ruamel.yaml.cyaml import CParser  # type: ignore[attr-defined]
from ruamel.yaml.error import MarkedYAMLError
from ruamel.yaml.events import (
    AliasEvent,
    MappingEndEvent,
    MappingStartEvent,
    ScalarEvent,
    SequenceEndEvent,
    SequenceStartEvent,
)
from ruamel.yaml.reader import ReaderError

from jobs_lint.errors import Unreadable
from jobs_lint.syntax import respelling
from jobs_lint.syntax.nodes import NO_KEY, Mapping, Node, Null, Scalar, Sequence, point
from jobs_lint.syntax.scalars import KEYWORDS, NUMBER_STARTS, Dialect
from jobs_lint.syntax.source import Source

MAX_DEPTH = 200
MAX_ALIASED_NODES = 500_000

_MOST_SINGLE_RESPELLINGS = 50  # each one means parsing again
_CONTROL_CHARACTER = "[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x84\x86-\x9f\ud800-\udfff\ufffe\uffff]"
_MERGE = "<<\0"  # no written key can be this, so a quoted "<<" stays an ordinary key
_SPECIAL_KEYS = KEYWORDS | {"<<"}


class BadYaml(Exception):
    def __init__(self, problem: str, offset: int) -> None:
        self.problem = problem
        self.offset = offset


class Repeat(NamedTuple):
    """An entry that a later one of the same name replaces."""

    mapping: Node
    lost: Node
    winner: Node
    merge: Node | None  # the `<<` that brought the winner in


class Tree(NamedTuple):
    root: Node
    repeats: list[Repeat]


def parse(source: Source, base: int, text: str, dialect: Dialect) -> Tree:
    """Parse `text`, which stands at offset `base` of the source."""
    try:
        return _parse_past_gaps(source, base, text, dialect)
    except MarkedYAMLError as error:
        raise _bad_yaml(error, base) from None
    except (ReaderError, UnicodeError):
        found = re.search(_CONTROL_CHARACTER, text)
        offset = found.start() if found else 0
        raise BadYaml(f"control character U+{ord(text[offset]):04X} is not allowed", base + offset) from None


def _parse_past_gaps(source: Source, base: int, text: str, dialect: Dialect) -> Tree:
    try:
        return _Builder(source, base, dialect).build(CParser(text).get_event)
    except (MarkedYAMLError, ReaderError) as error:
        if re.match(r'\s*\{\s*"', text):
            text = respelling.respelt_json(text)
        elif any(gap in str(error) for gap in respelling.GAPS):
            text = respelling.respelt(text)
        else:
            raise
    for _ in range(_MOST_SINGLE_RESPELLINGS):
        try:
            return _Builder(source, base, dialect).build(_restored_events(text))
        except MarkedYAMLError as error:
            if "found unexpected ':'" not in str(error.problem):
                raise
            text = respelling.respelt_at(text, error.problem_mark.index)
    return _Builder(source, base, dialect).build(_restored_events(text))


def _restored_events(text: str) -> Callable[[], Any]:
    parser = CParser(text)

    def next_event() -> Any:
        event = parser.get_event()
        if type(event) is ScalarEvent:
            event.value = respelling.restored(event.value, event.style)
        return event

    return next_event


def _bad_yaml(error: Any, base: int) -> BadYaml:
    problem = str(error.problem)
    # These two are noticed only lines later; the fault is where the token began.
    if "quoted scalar" in str(error.context) and "found unexpected" in problem:
        return BadYaml(f"{problem} {error.context}", base + error.context_mark.index)
    mark = error.context_mark if "could not find expected ':'" in problem else error.problem_mark
    return BadYaml(problem, base + mark.index)


class _Builder:
    def __init__(self, source: Source, base: int, dialect: Dialect) -> None:
        self.source = source
        self.base = base
        self.dialect = dialect
        self.repeats: list[Repeat] = []
        self.anchors: dict[str, Node | None] = {}  # None while the anchored collection is still being read
        self.merged: set[tuple[int, str]] = set()
        self.sizes: dict[int, tuple[int, int, Node]] = {}
        self.aliased_nodes = 0

    def build(self, next_event: Callable[[], Any]) -> Tree:
        # Every event of every file passes through this loop, so it makes no calls on its common paths.
        source, base, resolve = self.source, self.base, self.dialect.resolve
        top = Sequence()
        top.items = []
        parent: Node = top
        fields: dict[str, Node] | None = None  # the parent's, if it is a mapping
        stack: list[tuple[Node, dict[str, Node] | None, str | None]] = []
        name: str | None = ""  # None while a mapping waits for a key
        key_start = key_end = NO_KEY
        end = base
        node: Node

        for event in iter(next_event, None):
            kind = type(event)
            if kind is ScalarEvent:
                text = event.value
                if name is None:
                    name = text
                    key_start, key_end = base + event.start_mark.index, base + event.end_mark.index
                    if event.anchor or text in _SPECIAL_KEYS or text[0] in NUMBER_STARTS:
                        name = self._key(event)
                    continue
                value = text
                if event.ctag:
                    value = self._tagged(event)
                elif not event.style and (text in KEYWORDS or text[0] in NUMBER_STARTS):
                    value = resolve(text)
                if value is None:
                    node = Null()
                else:
                    node = Scalar()
                    node.text, node.value = text, value
                node.source, node.name = source, name
                node.key_start, node.key_end = key_start, key_end
                node.start = base + event.start_mark.index
                node.end = end = base + event.end_mark.index
                if event.anchor:
                    self.anchors[event.anchor] = node
            elif kind is MappingStartEvent or kind is SequenceStartEvent:
                if name is None:
                    raise BadYaml("a key cannot be a mapping or a list", base + event.start_mark.index)
                stack.append((parent, fields, event.anchor))
                if len(stack) > MAX_DEPTH:
                    raise Unreadable(f"it nests deeper than {MAX_DEPTH} levels")
                if event.anchor:
                    self.anchors[event.anchor] = None
                parent = Mapping() if kind is MappingStartEvent else Sequence()
                parent.source, parent.name = source, name
                parent.key_start, parent.key_end = key_start, key_end
                parent.start, parent.cause = base + event.start_mark.index, None
                if kind is MappingStartEvent:
                    parent.fields = fields = {}
                    name = None
                else:
                    parent.items, fields = [], None
                    name, key_start = "", NO_KEY
                continue
            elif kind is MappingEndEvent or kind is SequenceEndEvent:
                # A block ends with its last value. Only a closing bracket has a width of its own.
                if event.end_mark.index != event.start_mark.index:
                    end = base + event.end_mark.index
                node = parent
                node.end = end
                parent, fields, anchor = stack.pop()
                if anchor:
                    self.anchors[anchor] = node
            elif kind is AliasEvent:
                node = self._alias(event, len(stack))
                end = base + event.end_mark.index
                if name is None:
                    name, key_start, key_end = node.text, base + event.start_mark.index, end
                    continue
                node.name, node.key_start, node.key_end = name, key_start, key_end
            else:
                continue

            if fields is None:
                parent.items.append(node)
                name, key_start = "", NO_KEY
            else:
                if node.name is _MERGE or fields.setdefault(node.name, node) is not node:
                    self._merge_or_repeat(parent, node)
                name = None

        return Tree(top.items[0] if top.items else point(source, base, base), self.repeats)

    def _key(self, event: Any) -> str:
        text: str = event.value
        value = text if event.style or event.ctag else self.dialect.resolve(text)
        if event.anchor:
            node = Scalar()
            node.place_at(point(self.source, self.base + event.start_mark.index, self.base + event.end_mark.index))
            node.text, node.value = text, value
            self.anchors[event.anchor] = node
        if text == "<<" and not event.style:
            return _MERGE
        if value is None:
            raise BadYaml("a key cannot be null", self.base + event.start_mark.index)
        # kubectl resolves a key and then makes it a string again, so `on:` becomes "true".
        return str(value).lower() if self.dialect.merge_overrides and isinstance(value, int) else text

    def _tagged(self, event: Any) -> object:
        typed = str(event.ctag).rpartition(":")[2] in ("int", "float", "bool", "null")
        return self.dialect.resolve(event.value) if typed else event.value

    def _alias(self, event: Any, depth: int) -> Node:
        anchored = self.anchors.get(event.anchor)
        if anchored is None:
            problem = "is used inside its own anchor" if event.anchor in self.anchors else "has no anchor above it"
            raise BadYaml(f"this alias {problem}", self.base + event.start_mark.index)
        count, height, _ = self._size(anchored)
        self.aliased_nodes += count
        if self.aliased_nodes > MAX_ALIASED_NODES:
            raise Unreadable(f"its aliases expand to more than {MAX_ALIASED_NODES:,} values")
        if depth + height > MAX_DEPTH:
            raise Unreadable(f"its aliases nest deeper than {MAX_DEPTH} levels")
        # The copy has its own key but the anchor's position and children, so a fault there is reported once.
        return copy(anchored)

    def _size(self, node: Node) -> tuple[int, int, Node]:
        """How many values a node expands to, and how deep. The node rides along to keep its id in use."""
        children = node.items or node.fields
        if not children:
            return 1, 0, node
        if id(children) not in self.sizes:
            sizes = [self._size(child) for child in node.items or node.entries]
            self.sizes[id(children)] = (1 + sum(size[0] for size in sizes), 1 + max(size[1] for size in sizes), node)
        return self.sizes[id(children)]

    def _merge_or_repeat(self, mapping: Node, node: Node) -> None:
        if node.name is not _MERGE:
            if (mapping.start, node.name) not in self.merged:
                self.repeats.append(Repeat(mapping, mapping.fields[node.name], node, None))
            self.merged.discard((mapping.start, node.name))
            mapping.fields[node.name] = node
            return
        # In `<<: [a, b]` the first wins, so it is applied last.
        for donor in reversed(node.items) if type(node) is Sequence else [node]:
            if type(donor) is not Mapping:
                raise BadYaml("`<<` takes a mapping or a list of mappings", node.key_start)
            for name, child in donor.fields.items():
                if name in mapping.fields and (mapping.start, name) not in self.merged:
                    if not self.dialect.merge_overrides:
                        continue
                    self.repeats.append(Repeat(mapping, mapping.fields[name], child, node))
                mapping.fields[name] = child
                self.merged.add((mapping.start, name))
