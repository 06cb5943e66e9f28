"""`$(( ... ))` with whole numbers, variables, brackets and `+ - * / %`."""

import ast
import operator
import re
from collections.abc import Callable

_LONGEST_EXPRESSION = 200
_SUBSET = r"(?a)(?:[\s()*/%+-]|[A-Za-z_]\w*\b|\d+\b)+"
_LARGEST = 2**62


def _divide(a: int, b: int) -> int:
    """The shell rounds towards zero."""
    return abs(a) // abs(b) * (1 if (a < 0) == (b < 0) else -1)


_OPERATORS: dict[type, Callable[[int, int], int]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: _divide,
    ast.Mod: lambda a, b: a - b * _divide(a, b),
}


def evaluate(expression: str, value_of: Callable[[str], str | None]) -> int | None:
    """None for anything else. In this subset the shell's grammar is Python's, which parses it; nothing is run."""
    if len(expression) > _LONGEST_EXPRESSION or may_assign(expression) or not re.fullmatch(_SUBSET, expression):
        return None
    try:
        return _value(ast.parse(" ".join(expression.split()), mode="eval").body, value_of)
    except (SyntaxError, ZeroDivisionError):
        return None


def may_assign(expression: str) -> bool:
    return bool(re.search(r"\+\+|--|(?<![=!<>])=(?!=)|<<=|>>=", expression))


def _value(node: ast.expr, value_of: Callable[[str], str | None]) -> int | None:
    result = None
    if isinstance(node, ast.Constant) and type(node.value) is int:
        result = node.value
    elif isinstance(node, ast.Name):
        text = value_of(node.id) or ""
        result = int(text) if re.fullmatch(r"0|-?[1-9][0-9]{0,17}", text) else None
    elif isinstance(node, ast.UnaryOp) and (operand := _value(node.operand, value_of)) is not None:
        result = {ast.USub: -operand, ast.UAdd: operand}.get(type(node.op))
    elif isinstance(node, ast.BinOp) and type(node.op) in _OPERATORS:
        left, right = _value(node.left, value_of), _value(node.right, value_of)
        result = None if left is None or right is None else _OPERATORS[type(node.op)](left, right)
    return result if result is not None and abs(result) < _LARGEST else None
