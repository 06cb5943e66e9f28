"""The paths that a patch may write or remove, and making just those unknown."""

from collections import Counter
from collections.abc import Sequence as SequenceOf
from enum import Enum, auto
from typing import NamedTuple

from jobs_lint.syntax.amendments import Amendments
from jobs_lint.syntax.nodes import Cause, Mapping, Missing, Node, Sequence, Unknown

EACH, ANYWHERE, END = "*", "**", "-"


class Item(NamedTuple):
    """The item of a list that has this value in this field."""

    field: str
    value: str
    is_merged: bool = False  # by a merge patch, which replaces the whole list in a custom resource


# In a list, a number is an index, and any other key is looked for in every item.
Path = tuple[str | Item, ...]


class Effect(Enum):
    WRITE = auto()  # replaces the value, or creates it
    REWRITE = auto()  # only replaces it
    CREATE = auto()  # only creates it
    INSERT = auto()  # like WRITE, but in a list it goes before the item at that index
    REMOVE = auto()
    COMPLETE = auto()  # a patch that cannot be read: it may add anything below


class Change(NamedTuple):
    path: Path
    effect: Effect = Effect.WRITE
    image: str = ""  # if set, only a value that names this image is changed

    @property
    def reordered_lists(self) -> list[str | Item]:
        """The keys of the lists in which it may give items another index."""
        keys = [
            key
            for key, step in zip(self.path, self.path[1:], strict=False)
            if isinstance(step, Item) and step.is_merged
        ]
        if self.effect in (Effect.INSERT, Effect.REMOVE) and len(self.path) > 1 and _is_index(self.path[-1]):
            keys.append(self.path[-2])
        return keys


def amend(amendments: Amendments, root: Node, changes: SequenceOf[Change], *, merges_lists: bool) -> None:
    reordered = Counter(key for change in changes for key in change.reordered_lists)
    # Likewise, once an item's name is rewritten, that name may mean any item or none.
    rewritten = {(change.path[-3], change.path[-1]) for change in changes if len(change.path) > 2}
    for change in changes:
        if change.effect is Effect.COMPLETE:
            amendments.leave_all_open(root)
            continue
        # Patches apply one after another, so after another's insertion an index may mean any item.
        own = change.reordered_lists
        shifted = {key for key in change.path if reordered[key] > own.count(key)}
        _Descent(amendments, change, shifted, rewritten, merges_lists).visit(root, change.path)


class _Descent(NamedTuple):
    amendments: Amendments
    change: Change
    shifted: set[str | Item]  # the keys of lists
    rewritten: set[tuple[str | Item, str | Item]]  # the key of a list, and a field of its items
    merges_lists: bool

    def visit(self, node: Node, path: Path) -> None:
        step = path[0]
        if step == ANYWHERE:
            for inner in node.walk():
                if isinstance(inner, Mapping):
                    self.visit(inner, path[1:])
        elif isinstance(node, Sequence):
            self._in_list(node, step, path[1:])
        elif isinstance(node, Mapping) and isinstance(step, str):
            for key in node.fields if step == EACH else [step]:
                self._at(node, key, path[1:])

    def _in_list(self, node: Node, step: str | Item, rest: Path) -> None:
        effect = self.change.effect
        if step == END or (_is_index(step) and effect is Effect.INSERT and not rest):
            self.amendments.leave_open(node)
            return
        if isinstance(step, str) and step != EACH and not _is_index(step):
            for item in node:
                self.visit(item, (step, *rest))
            return
        if isinstance(step, Item) and (node.name, step.field) in self.rewritten:
            step = step._replace(value="")
        indexes = self._indexes(node, step)
        may_be_new = isinstance(step, Item) and not (indexes and step.value)
        if may_be_new and effect not in (Effect.REWRITE, Effect.REMOVE):
            self.amendments.leave_open(node)
        for index in indexes:
            self._at(node, index, rest)

    def _indexes(self, node: Node, step: str | Item) -> list[int]:
        every = range(len(node.items))
        if isinstance(step, Item):
            return [index for index in every if _may_be(node.items[index][step.field], step.value)]
        return [index for index in every if step in (EACH, str(index)) or node.name in self.shifted]

    def _at(self, parent: Node, step: str | int, rest: Path) -> None:
        child, effect = parent.child(step), self.change.effect
        if child.unknown and not (effect is Effect.REMOVE and not rest):
            return
        if child.absent:
            if effect not in (Effect.REWRITE, Effect.REMOVE):
                self.amendments.forget(parent, step)
        elif rest and isinstance(child, Mapping | Sequence) and not self._replaces_list(rest[0]):
            self.visit(child, rest)
        elif effect is Effect.REMOVE and not rest:
            self._remove(parent, step)
        elif (rest or effect is not Effect.CREATE) and self._is_its_image(child):
            self.amendments.forget(parent, step)

    def _remove(self, parent: Node, step: str | int) -> None:
        if isinstance(step, str):
            # The key goes too, so it may even be one that the schema lacks.
            self.amendments.replace(parent, step, Unknown(Missing(parent, step), Cause.PATCH))
        else:
            self.amendments.forget(parent, step)
            self.amendments.leave_open(parent)

    def _replaces_list(self, step: str | Item) -> bool:
        return isinstance(step, Item) and step.is_merged and not self.merges_lists

    def _is_its_image(self, value: Node) -> bool:
        image = self.change.image
        return not image or value.text == image or value.text.startswith((f"{image}:", f"{image}@"))


def _is_index(step: str | Item) -> bool:
    return isinstance(step, str) and step.isdecimal()


def _may_be(value: Node, text: str) -> bool:
    return value.unknown or not text or value.text == text
