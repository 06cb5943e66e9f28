"""Gets text past the C parser, which is old: it refuses `[busybox:1.36]`, `"\\'"` and JSON's surrogate pairs.

Each character in its way is swapped for a private one, so offsets hold, and is swapped back in the parsed values.
"""

import re

# The parser's complaints that may be its own fault.
GAPS = ("found unexpected ':'", "unknown escape character", "invalid Unicode character escape")

_PRIVATE = 0x10FF00
_ORIGINALS = {_PRIVATE + code: code for code in range(0xA0)}
_BACKSLASH = chr(_PRIVATE + ord("\\"))
# After a quote or a bracket, a colon may be JSON's, which needs no space.
_COLON_IN_A_WORD = r"""(?<=[^\s"'\[\]{},]):(?=\S)"""
_BACKSLASH_OF_A_GAP = r"\\\\|\\(?='|u[dD][89a-fA-F][0-9a-fA-F]{2})"
_ONLY_IN_JSON = "[\x7f-\x9f]"


def respelt(text: str) -> str:
    return re.sub(f"{_COLON_IN_A_WORD}|{_BACKSLASH_OF_A_GAP}", _private, text)


def respelt_at(text: str, index: int) -> str:
    return text[:index] + chr(_PRIVATE + ord(text[index])) + text[index + 1 :]


def respelt_json(text: str) -> str:
    """JSON takes a tab between any two tokens, and more characters in a string than YAML does."""
    return re.sub(_ONLY_IN_JSON, _private, respelt(text.replace("\t", " ")))


def restored(value: str, style: str) -> str:
    if style == '"' and _BACKSLASH in value:
        value = re.sub(f"{_BACKSLASH}(?:'|u(....))", lambda escape: chr(int(escape[1] or "27", 16)), value)
        value = value.encode("utf-16", "surrogatepass").decode("utf-16", "replace")  # joins the pairs
    return value.translate(_ORIGINALS)


def _private(found: re.Match[str]) -> str:
    is_escaped_backslash = len(found[0]) > 1
    return found[0] if is_escaped_backslash else chr(_PRIVATE + ord(found[0]))
