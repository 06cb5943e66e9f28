"""The library's parse trees."""

from typing import Any, NamedTuple

from celpy.celparser import CELParseError, CELParser
from celpy.evaluation import celstr

Tree = Any  # lark's: it has `data`, the name of its grammar rule, and `children`

MACROS = ("all", "exists", "exists_one", "filter", "map")
# A tree of one of these rules that has one child only passes that child's value on.
_WRAPPERS = {
    *("expr", "conditionalor", "conditionaland", "relation", "addition", "multiplication", "unary", "member"),
    *("primary", "paren_expr"),
}


class BadExpression(Exception):
    """It says what is wrong, and what to do."""


class Loop(NamedTuple):
    """Such as `items.all(item, body)`."""

    macro: str
    items: Tree
    variable: str
    body: Tree


def parse(text: str) -> Tree:
    try:
        return CELParser().parse(text)
    except CELParseError as error:
        lines = text.split("\n")
        rest = lines[error.line - 1][error.column - 1 :].strip() if error.line and error.column else ""
        raise BadExpression(f"not valid CEL, at `{rest[:30]}`" if rest else "not valid CEL: it ends early") from None


def core(tree: Tree) -> Tree:
    while tree.data in _WRAPPERS and len(tree.children) == 1:
        tree = tree.children[0]
    return tree


def arguments_of(call: Tree) -> list[Tree]:
    last = call.children[-1]
    return list(last.children) if getattr(last, "data", "") == "exprlist" else []


def loop_in(call: Tree) -> Loop | None:
    """None for a call of an ordinary method."""
    items, macro = call.children[:2]
    if macro not in MACROS:
        return None
    arguments = arguments_of(call)
    if len(arguments) != 2 or core(arguments[0]).data != "ident":
        raise BadExpression(f"`{macro}` takes a name and an expression, as in `{macro}(x, x > 0)`")
    return Loop(str(macro), items, str(core(arguments[0]).children[0]), arguments[1])


def string_in(tree: Tree) -> str | None:
    """The text, if it is a string literal."""
    literal = core(tree)
    is_string = literal.data == "literal" and literal.children[0].type in ("STRING_LIT", "MLSTRING_LIT")
    return str(celstr(literal.children[0])) if is_string else None
