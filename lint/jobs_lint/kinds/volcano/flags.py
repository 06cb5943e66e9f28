"""A plugin's arguments, as Go's `flag` package reads them."""

import re
from collections.abc import Iterator, Mapping
from enum import Enum, auto
from typing import NamedTuple

from jobs_lint.syntax.nodes import Node, written

Default = str | int | bool  # its type is the flag's

_FLAG = re.compile(r"--?([^-=][^=]*)(?:=(.*))?", re.DOTALL)
_BOOLEAN = r"[01tfTF]|true|True|TRUE|false|False|FALSE"
_INTEGER = r"[-+]?(?:0[xX][0-9a-fA-F]{1,15}|0[bB][01]{1,60}|0[oO]?[0-7]{1,20}|0|[1-9](?:_?[0-9]){0,17})"


class Setting(NamedTuple):
    text: str | None  # None if it is unknown. A number is in decimal.
    node: Node  # the argument that gives it, or else the plugin's key
    is_written: bool = False


class Reason(Enum):
    NO_FLAG = auto()
    UNKNOWN_FLAG = auto()
    NO_VALUE = auto()
    BAD_VALUE = auto()


class Stop(NamedTuple):
    """The argument at which reading ends. Volcano only logs that, and goes on with what it has."""

    node: Node
    reason: Reason
    flag: str = ""


class Arguments:
    def __init__(self, listed: Node, defaults: Mapping[str, Default]) -> None:
        self._defaults = defaults
        self.settings = {name: Setting(str(value), listed.key) for name, value in defaults.items()}
        self.stop: Stop | None = None
        if listed.open or not self._read(iter(listed)):
            self.settings, self.stop = dict.fromkeys(defaults, Setting(None, listed.key)), None

    def _read(self, rest: Iterator[Node]) -> bool:
        """Returns whether it is known which flags are given."""
        for item in rest:
            found = _FLAG.fullmatch(written(item).text)
            if item.unknown and not (found and found[1] in self._defaults and found[2]):
                return False
            self.stop = self._take(item, found[1], found[2], rest) if found else Stop(item, Reason.NO_FLAG)
            if self.stop:
                break
        return True

    def _take(self, item: Node, name: str, text: str | None, rest: Iterator[Node]) -> Stop | None:
        if name not in self._defaults:
            return Stop(item, Reason.UNKNOWN_FLAG, name)
        kind = type(self._defaults[name])
        if text is None and kind is not bool:
            if (value := next(rest, None)) is None:
                return Stop(item, Reason.NO_VALUE, name)
            item, text = value, value.text
        if item.unknown:
            self.settings[name] = Setting(None, item, is_written=True)
            return None
        parsed = _parsed("true" if text is None else text, kind)
        # Go stores the zero value before it gives up.
        self.settings[name] = Setting(str(kind() if parsed is None else parsed), item, is_written=True)
        return Stop(item, Reason.BAD_VALUE, name) if parsed is None else None


def _parsed(text: str, kind: type) -> Default | None:
    if kind is bool:
        return text[0] in "1tT" if re.fullmatch(_BOOLEAN, text) else None
    if kind is str:
        return text
    if not re.fullmatch(_INTEGER, text):
        return None
    return int(text, 8 if re.fullmatch(r"[-+]?0[0-7]+", text) else 0)
