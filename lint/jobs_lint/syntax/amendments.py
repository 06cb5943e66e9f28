"""Changes that a later stage wants in a tree. They give a new tree, which shares all that is unchanged."""

from jobs_lint.syntax.nodes import Cause, Mapping, Node, Scalar, Sequence, Step, Unknown


class _NewMapping(Mapping):
    __slots__ = ("owner",)
    owner: Node


class _NewSequence(Sequence):
    __slots__ = ("owner",)
    owner: Node


class _NewScalar(Scalar):
    __slots__ = ("owner",)
    owner: Node


def mapping_in_place_of(original: Node, fields: dict[str, Node], cause: Cause | None = None) -> Node:
    mapping = _NewMapping()
    mapping.place_at(original)
    mapping.owner, mapping.fields, mapping.cause = original.owner, fields, cause
    return mapping


def sequence_in_place_of(original: Node, items: list[Node], cause: Cause | None = None) -> Node:
    sequence = _NewSequence()
    sequence.place_at(original)
    sequence.owner, sequence.items, sequence.cause = original.owner, items, cause
    return sequence


def string_in_place_of(original: Node, text: str) -> Node:
    scalar = _NewScalar()
    scalar.place_at(original)
    scalar.owner, scalar.text, scalar.value = original.owner, text, text
    return scalar


class Amendments:
    """Collects changes. What they make unknown or open has the one `cause`."""

    def __init__(self, cause: Cause) -> None:
        self._cause = cause
        self._replaced: dict[Node, dict[Step, Node]] = {}
        self._renamed: dict[Node, dict[str, str]] = {}
        self._opened: set[Node] = set()

    def replace(self, parent: Node, step: Step, node: Node) -> None:
        self._replaced.setdefault(parent, {})[step] = node

    def forget(self, parent: Node, step: Step) -> None:
        """Make a value unknown, so that nothing more is concluded from it or from its absence."""
        self.replace(parent, step, Unknown(parent.child(step), self._cause))

    def rename(self, mapping: Node, old: str, new: str) -> None:
        """File an entry under another key. Its node keeps the name that is written."""
        self._renamed.setdefault(mapping, {})[old] = new

    def leave_open(self, collection: Node) -> None:
        self._opened.add(collection)

    def leave_all_open(self, root: Node) -> None:
        """Nothing is provably missing at or below this node."""
        for node in root.walk():
            self.leave_open(node)
            for step, child in node.children():
                if child.absent:
                    self.forget(node, step)

    def is_replaced(self, parent: Node, step: Step) -> bool:
        return step in self._replaced.get(parent, ())

    def applied_to(self, root: Node) -> Node:
        return self._applied(root) if self._replaced or self._renamed or self._opened else root

    def _applied(self, node: Node) -> Node:
        if isinstance(node, Mapping):
            return self._mapping(node)
        return self._sequence(node) if isinstance(node, Sequence) else node

    def _mapping(self, node: Node) -> Node:
        names = self._renamed.get(node, {})
        children = dict(node.children()) | self._replaced.get(node, {})
        fields = {names.get(str(name), str(name)): self._applied(child) for name, child in children.items()}
        if fields == node.fields and node not in self._opened:
            return node
        return mapping_in_place_of(node, fields, self._cause_of(node))

    def _sequence(self, node: Node) -> Node:
        replaced = self._replaced.get(node, {})
        items = [self._applied(replaced.get(index, item)) for index, item in enumerate(node.items)]
        if items == node.items and node not in self._opened:
            return node
        return sequence_in_place_of(node, items, self._cause_of(node))

    def _cause_of(self, node: Node) -> Cause | None:
        return node.cause or (self._cause if node in self._opened else None)
