"""Tells a plainly written object's kind and name from its text, which is far cheaper than parsing it."""

import re
from typing import NamedTuple

from jobs_lint.kubernetes.objects import group_of
from jobs_lint.views.base import GroupKind

_TOP_KEY = re.compile(r"\n(apiVersion|kind|metadata):([^\n]*)")
_BLOCK = re.compile(r"(?:\n(?:[ #][^\n]*|\r?(?=\n)))*")
_INDENT = re.compile(r"\n( +)[^\s#]")
_PLAIN_VALUE = re.compile(r""" +(["']?)([A-Za-z][A-Za-z0-9./-]*)\1(?: +#.*)?\s*""")
_NO_VALUE = re.compile(r"(?: +#.*)?\s*")


class Header(NamedTuple):
    identity: GroupKind
    name: str  # empty if it has none, or it is unknown
    namespace: str  # likewise


def plain_header(text: str) -> Header | None:
    """None for a document that it takes a parser to be sure of."""
    text = f"\n{text}"
    entries = list(_TOP_KEY.finditer(text))
    by_key = {entry[1]: entry for entry in entries}
    if len(entries) != 3 or len(by_key) != 3 or "{{" in text or "{%" in text or "\n<<" in text:
        return None
    api_version, kind = _plain(by_key["apiVersion"][2]), _plain(by_key["kind"][2])
    if not (api_version and kind and _NO_VALUE.fullmatch(by_key["metadata"][2])):
        return None
    fields = _fields_of_block(text, by_key["metadata"].end())
    name, namespace = _plain(fields.get("name", "")), _plain(fields.get("namespace", ""))
    if not name or ("namespace" in fields and not namespace):
        return None
    return Header(GroupKind(group_of(api_version), kind), name, namespace)


def _plain(written: str) -> str:
    found = _PLAIN_VALUE.fullmatch(written)
    return found[2] if found else ""


def _fields_of_block(text: str, start: int) -> dict[str, str]:
    """What follows each key's colon. Empty if a line is not a plain key, such as a merge or a quoted one."""
    block = _BLOCK.match(text, start)
    if not block or not (indent := _INDENT.search(block[0])):
        return {}
    lines = [line.partition(":") for line in re.findall(rf"\n{indent[1]}(?!- )([^\s#].*)", block[0])]
    return {key: value for key, _, value in lines} if all(key.isalpha() for key, _, _ in lines) else {}
