"""Which report goes where."""

import os
from collections.abc import Sequence
from typing import NamedTuple

from jobs_lint.errors import JobsLintError

_DEFAULT = "text"


class Destinations(NamedTuple):
    terminal: str  # a format
    files: dict[str, str]  # the format of each


def destinations(formats: Sequence[str], outputs: Sequence[str], order: Sequence[bool]) -> Destinations:
    """`order` has, for each of the two flags on the command line, whether it is a `--format`."""
    if len({os.path.realpath(path) for path in outputs}) < len(outputs):
        raise JobsLintError("--output names the same file twice")
    if len(outputs) > max(len(formats), 1):
        raise JobsLintError("give each --output a --format")
    if len(formats) <= len(outputs):
        return Destinations(_DEFAULT, dict(zip(outputs, formats or [_DEFAULT], strict=False)))
    # Each file takes the format just before it, or else the next. The last of the others is the terminal's.
    names, paths = iter(formats), iter(outputs)
    spare, waiting, files = list[str](), list[str](), {}
    for is_format in order:
        (spare if is_format else waiting).append(next(names if is_format else paths))
        if spare and waiting:
            files[waiting.pop(0)] = spare.pop()
    return Destinations(spare[-1], files)
