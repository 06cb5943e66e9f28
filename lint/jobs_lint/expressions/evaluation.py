"""Evaluates an expression, and remembers which field decided it."""

from collections.abc import Iterator
from itertools import zip_longest

from celpy import celtypes
from celpy.evaluation import Activation, CELEvalError, Evaluator, base_functions

from jobs_lint.expressions.functions import FUNCTIONS, decided
from jobs_lint.expressions.trees import Loop, Tree, core, loop_in
from jobs_lint.expressions.values import UNKNOWN, Items, NotSet, Record, Summary, Value, error_among, is_open, scalar
from jobs_lint.syntax.nodes import Node
from jobs_lint.wording import code

MOST_STEPS = 200_000
_ACTIVATION = Activation(functions=FUNCTIONS)


class _TooLong(Exception):
    pass


class Evaluation(Evaluator):
    """It stops at the first operand or item that decides a result, so the last field read is the one to change."""

    def __init__(self, variables: dict[str, Value]) -> None:
        super().__init__(None, _ACTIVATION)  # type: ignore[arg-type]
        self.place: Node | None = None
        self.last_items: dict[str, Value] = {}  # each loop's variable, as the loop left it
        self._scope: dict[str, tuple[Value, Node | None]] = {name: (one, None) for name, one in variables.items()}
        self._steps = 0

    def result_of(self, tree: Tree) -> Value:
        try:
            return self.visit(tree)
        except (_TooLong, RecursionError):
            return CELEvalError(f"it takes more than {MOST_STEPS:,} steps, or is nested too deeply")

    def visit(self, tree: Tree) -> Value:
        self._steps += 1
        if self._steps > MOST_STEPS:
            raise _TooLong
        return super().visit(tree)

    def visit_children(self, tree: Tree) -> list[Value]:
        return [self.visit(child) if hasattr(child, "data") else child for child in tree.children]

    def ident_value(self, name: str, root_scope: bool = False) -> Value:
        if name not in self._scope:
            return base_functions[name]  # a type, such as `string`
        value, place = self._scope[name]
        self._note(place)
        return value

    def conditionalor(self, tree: Tree) -> Value:
        return self.visit(tree.children[0]) if len(tree.children) == 1 else self._until(True, self._each(tree))

    def conditionaland(self, tree: Tree) -> Value:
        return self.visit(tree.children[0]) if len(tree.children) == 1 else self._until(False, self._each(tree))

    def relation(self, tree: Tree) -> Value:
        """Its left side is the one to change, but for `"key" in map`, which reads the key."""
        if len(tree.children) == 1:
            return self.visit(tree.children[0])
        operator, earlier, self.place = tree.children[0], self.place, None
        left, left_place = self.visit(operator.children[0]), self.place
        right = self.visit(tree.children[1])
        self._note(earlier if self.place is None else None)
        self._note(left_place)
        if operator.data == "relation_in" and left_place is None and isinstance(right, Record):
            self._note(right.place_of(str(left)))
        return FUNCTIONS[_RELATIONS[operator.data]](left, right)

    def member_dot(self, tree: Tree) -> Value:
        return self._select(self.visit(tree.children[0]), scalar(str(tree.children[1])))

    def member_index(self, tree: Tree) -> Value:
        holder, key = self.visit_children(tree)
        if not isinstance(holder, list) or isinstance(key, CELEvalError):
            return self._select(holder, key)
        if not isinstance(key, celtypes.IntType):
            return CELEvalError("a list's index must be an integer")
        if is_open(holder[: key + scalar(1)]):
            return UNKNOWN
        if not 0 <= int(key) < len(holder):
            return NotSet(f"a list that it reads has no item {key}")
        self._note(holder.places[key] if isinstance(holder, Items) else None)
        return holder[key]

    def macro_has_eval(self, exprlist: Tree) -> Value:
        """False too where a field further up is missing."""
        holder_tree, name = core(exprlist.children[0]).children
        holder = self.visit(holder_tree)
        value = self._select(holder, scalar(str(name)))
        if value is None or isinstance(value, NotSet):
            return scalar(False)
        if isinstance(value, CELEvalError):
            return value
        return scalar(not (isinstance(holder, Summary) and isinstance(value, str) and not value))

    def member_dot_arg(self, tree: Tree) -> Value:
        if loop := loop_in(tree):
            return self._run(loop)
        receiver, place = self.visit(tree.children[0]), self.place
        arguments = self.visit(tree.children[2]) if len(tree.children) > 2 else None
        self._note(place)
        return self.method_eval(receiver, tree.children[1], arguments)

    def _select(self, holder: Value, key: Value) -> Value:
        if (error := error_among((holder, key))) is not None:
            return error
        if holder is None:
            return NotSet(f"{code(str(key))} is not set")
        if not isinstance(holder, dict) or isinstance(key, dict | list | float) or key is None:
            return CELEvalError(f"it reads {code(str(key))} of a value that has no such fields")
        if isinstance(holder, Record):
            self._note(holder.place_of(str(key)))
        if key in holder:
            return holder[key]
        return UNKNOWN if is_open(holder) else NotSet(f"{code(str(key))} is not set")

    def _run(self, loop: Loop) -> Value:
        collection, place = self.visit(loop.items), self.place
        if isinstance(collection, CELEvalError):
            return collection
        if not isinstance(collection, dict | list):
            return CELEvalError(f"{code(loop.macro)} needs a list or a map")
        items = _items_of(collection)
        results = (self._with(loop, *item) for item in items)
        if loop.macro == "all":
            return self._until(False, results)
        value = self._until(True, results) if loop.macro == "exists" else _collected(loop.macro, items, list(results))
        if not (loop.macro == "exists" and isinstance(value, celtypes.BoolType) and value):
            self.place = place  # no one item is at fault
        return value

    def _with(self, loop: Loop, item: Value, place: Node | None) -> Value:
        if item is UNKNOWN:
            return UNKNOWN
        outer, self.last_items[loop.variable] = self._scope, item
        self._scope = {**outer, loop.variable: (item, place)}
        try:
            return self.visit(loop.body)
        finally:
            self._scope = outer

    def _each(self, tree: Tree) -> Iterator[Value]:
        return map(self.visit, tree.children)

    def _until(self, decisive: bool, results: Iterator[Value]) -> Value:
        seen, first_error = [], None
        for value in results:
            seen.append(value)
            if isinstance(value, celtypes.BoolType) and bool(value) is decisive:
                return value
            if isinstance(value, CELEvalError) and not first_error:
                first_error = self.place, dict(self.last_items)
        if first_error:
            self.place, self.last_items = first_error
        return decided(seen, by=decisive)

    def _note(self, place: Node | None) -> None:
        self.place = self.place if place is None else place


_RELATIONS = {
    f"relation_{name}": f"_{sign}_"
    for name, sign in {"lt": "<", "le": "<=", "gt": ">", "ge": ">=", "eq": "==", "ne": "!=", "in": "in"}.items()
}


def _items_of(collection: Value) -> list[tuple[Value, Node | None]]:
    """Of a map, its keys."""
    if isinstance(collection, Record):
        keys = [(key, collection.place_of(str(key)).key) for key in collection]
        return [*keys, *[(UNKNOWN, None)] * collection.is_open]
    return list(zip_longest(collection, collection.places if isinstance(collection, Items) else ()))


def _collected(macro: str, items: list[tuple[Value, Node | None]], results: list[Value]) -> Value:
    if macro != "map":
        results = [decided([result], by=True) for result in results]
    known = [result for result in results if result is not UNKNOWN]
    if (error := error_among(results if macro == "exists_one" else known)) is not None:
        return error
    if macro == "map":
        return celtypes.ListType(results)
    kept = [item for item, result in zip(items, results, strict=True) if result is not UNKNOWN and result]
    if macro == "exists_one":
        return scalar(len(kept) == 1)
    return Items(kept, is_open=len(known) < len(results))
