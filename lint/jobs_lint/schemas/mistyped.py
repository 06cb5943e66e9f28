"""What to say about a value of the wrong type."""

from jobs_lint.fixes.edits import SetValue, safe_fix
from jobs_lint.problems import Problem
from jobs_lint.schemas.shapes import Shape
from jobs_lint.syntax.causes import NO_BREAK_SPACE
from jobs_lint.syntax.nodes import Mapping, Node, Scalar, Sequence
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
_FILE_MODES = ("defaultMode", "mode")
_SCALAR_NOUNS = {str: "a string", int: "a number", float: "a number", bool: "a boolean", Timestamp: "a date"}


def wrong_type(node: Node, shape: Shape) -> Problem:
    wanted, found = " or ".join(_NOUNS[name] for name in shape.types), _noun(node)
    subject = code(node.name) if node.name else "this item"
    message = f"{subject} must be {wanted}, not {found}"
    if isinstance(node, Scalar) and "enum" in shape.schema:
        return Problem(node, message, f"use {listing(filter(None, shape.schema['enum']))}")
    if isinstance(node, Scalar) and "string" in shape.types:
        message = f"{code(node.text)} is {found} here, but {subject} must be {wanted}"
        return Problem(node, message, f'quote it: "{node.text}"', fix=safe_fix(SetValue(node, node.text)))
    if "integer" in shape.types and node.text.isascii() and node.text.isdecimal() and len(node.text) < 10:
        return _quoted_number(node, message)
    return Problem(node, message, _layout_advice(node, shape) or f"write {wanted}")


def _quoted_number(node: Node, message: str) -> Problem:
    """There is a fix only where the digits can mean one number."""
    digits = node.text
    has_leading_zero = len(digits) > 1 and digits[0] == "0"
    if node.name in _FILE_MODES and set(digits) <= set("01234567") and int(digits) > 7:
        octal = f"write {code('0' + digits.lstrip('0'))} with no quotes, or {int(digits, 8)} in JSON"
        return Problem(node, message, octal if has_leading_zero else f"remove the quotes; if it is octal, {octal}")
    if has_leading_zero:
        return Problem(node, message, f"write {int(digits)}: with no quotes, a leading 0 makes a number octal")
    return Problem(node, message, "remove the quotes", fix=safe_fix(SetValue(node, int(digits))))


def _noun(node: Node) -> str:
    if isinstance(node, Mapping):
        return "a mapping"
    if isinstance(node, Sequence):
        return "a list"
    return _SCALAR_NOUNS.get(type(node.value), "null")


def _layout_advice(node: Node, shape: Shape) -> str | None:
    if NO_BREAK_SPACE in node.text:
        return "replace the no-break space (U+00A0) here with an ordinary one"
    if shape.is_array and node:
        return "begin each item with `- `"
    if shape.is_object and isinstance(node, Sequence):
        return "write `key: value` lines, with no `- ` before them"
    if isinstance(node, Mapping) and "string" in shape.types:
        return "if it is text with a colon or braces in it, quote it"
    return None
