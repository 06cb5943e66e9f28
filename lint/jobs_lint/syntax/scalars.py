"""What an unquoted scalar means. kubectl, PyYAML and go-yaml 3 disagree, and ruamel.yaml matches none."""

import re
from collections.abc import Callable
from functools import lru_cache
from typing import NamedTuple


class Timestamp(NamedTuple):
    """PyYAML reads a bare date as an object that no component field accepts."""

    text: str


class Dialect(NamedTuple):
    resolve: Callable[[str], object]
    merge_overrides: bool  # whether `<<` replaces keys written above it


def _spellings(value: object, *words: str) -> dict[str, object]:
    return {form: value for word in words for form in (word, word.title(), word.upper())}


_WORDS = {
    **_spellings(True, "yes", "true", "on"),
    **_spellings(False, "no", "false", "off"),
    **_spellings(None, "", "~", "null"),
    **_spellings(float("inf"), ".inf", "+.inf"),
    **_spellings(float("-inf"), "-.inf"),
    **dict.fromkeys((".nan", ".NaN", ".NAN"), float("nan")),
}
_KUBECTL_WORDS = {**_WORDS, **_spellings(True, "y"), **_spellings(False, "n")}
NUMBER_STARTS = frozenset("+-.0123456789")
_LONGEST_NUMBER = 400  # converting more digits is quadratic, and no float holds them

# In every dialect, text that is no keyword and does not start like a number is a string.
KEYWORDS = frozenset(_KUBECTL_WORDS)


@lru_cache(maxsize=4096)
def _kubectl(text: str) -> object:
    if text[:1] not in NUMBER_STARTS or text in _KUBECTL_WORDS or len(text) > _LONGEST_NUMBER:
        return _KUBECTL_WORDS.get(text, text)
    digits = text.replace("_", "")
    if re.fullmatch(r"[-+]?(0[0-7]*|[1-9][0-9]*|0[xX][0-9a-fA-F]+|0[oO][0-7]+|0[bB][01]+)", digits):
        return int(digits, 8 if digits.lstrip("+-")[0] == "0" and digits.lstrip("+-").isdigit() else 0)
    if re.fullmatch(r"[-+]?(\.[0-9]+|[0-9]+(\.[0-9]*)?)([eE][-+]?[0-9]+)?", digits):
        number = float(digits)
        if abs(number) == float("inf"):
            return text
        # The server sees JSON, where 2.0 has become 2.
        return int(number) if number.is_integer() and abs(number) < 1e21 else number
    return text


@lru_cache(maxsize=4096)
def _pyyaml(text: str) -> object:
    if text[:1] not in NUMBER_STARTS or text in _WORDS or len(text) > _LONGEST_NUMBER:
        return _WORDS.get(text, text)
    digits = text.replace("_", "")
    if re.fullmatch(r"[-+]?(0[0-7_]*|[1-9][0-9_]*|0x_*[0-9a-fA-F][0-9a-fA-F_]*|0b_*[01][01_]*)", text):
        return _kubectl(digits)
    if re.fullmatch(r"([-+]?[0-9][0-9_]*\.[0-9_]*|\.[0-9][0-9_]*)([eE][-+][0-9]+)?", text):
        return float(digits)
    if re.fullmatch(r"[-+]?([1-9][0-9_]*(:[0-5]?[0-9])+|[0-9][0-9_]*(:[0-5]?[0-9])+\.[0-9_]*)", text):
        total: float = 0
        for part in digits.lstrip("+-").split(":"):
            total = total * 60 + (float(part) if "." in part else int(part))
        return -total if text[0] == "-" else total
    clock = r"([Tt]|[ \t]+)\d\d?:\d\d:\d\d(\.\d*)?([ \t]*(Z|[-+]\d\d?(:\d\d)?))?"
    return Timestamp(text) if re.fullmatch(rf"\d{{4}}-(\d\d-\d\d|\d\d?-\d\d?{clock})", text) else text


def _go_yaml_3(text: str) -> object:
    """It has kubectl's numbers, and no booleans but `true` and `false`."""
    value = _kubectl(text)
    return text if isinstance(value, bool) and text.lower() not in ("true", "false") else value


KUBECTL = Dialect(_kubectl, merge_overrides=True)
PYYAML = Dialect(_pyyaml, merge_overrides=False)
GO_YAML_3 = Dialect(_go_yaml_3, merge_overrides=False)
