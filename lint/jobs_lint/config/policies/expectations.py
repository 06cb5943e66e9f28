"""What a JSON Schema wanted, in words."""

import json

from jsonschema import ValidationError

from jobs_lint.wording import code, listing

_BOUNDS = {
    "minimum": "at least {}",
    "maximum": "at most {}",
    "exclusiveMinimum": "more than {}",
    "exclusiveMaximum": "less than {}",
    "multipleOf": "a multiple of {}",
    "minLength": "a length of at least {}",
    "maxLength": "a length of at most {}",
    "minItems": "a length of at least {}",
    "maxItems": "a length of at most {}",
    "minProperties": "a size of at least {}",
    "maxProperties": "a size of at most {}",
    "pattern": "a match for `{}`",
    "uniqueItems": "no item twice",
    "additionalProperties": "no such key",
    "contains": "an item that fits `contains`",
    "anyOf": "a value that fits one of `anyOf`",
    "oneOf": "a value that fits exactly one of `oneOf`",
}


def expectation(error: ValidationError) -> str:
    """It never quotes the manifest, whose value may be a secret."""
    return f"expected {_wanted(error)}"


def _wanted(error: ValidationError) -> str:
    keyword, value = str(error.validator), error.validator_value
    present = error.instance if isinstance(error.instance, dict) else {}
    if keyword in _BOUNDS:
        return _BOUNDS[keyword].format(value)
    if keyword in ("const", "enum", "type"):
        choices = value if keyword != "const" and isinstance(value, list) else [value]
        words = listing([one if isinstance(one, str) else json.dumps(one) for one in choices])
        return f"a value of type {words}" if keyword == "type" else words
    if keyword == "required" and isinstance(value, list):
        return listing([name for name in value if name not in present], "and")
    if keyword == "dependentRequired" and isinstance(value, dict):
        needed = (name for key, names in value.items() if key in present for name in names)
        return listing([name for name in needed if name not in present], "and")
    if keyword == "not" and isinstance(value, dict) and value.get("required"):
        return f"no {code(value['required'][0])}"
    return "nothing here" if error.validator is None else f"a value that passes {code(keyword)}"
