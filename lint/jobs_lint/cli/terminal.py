"""Writing to standard output and standard error: colour, encoding, progress and closed pipes."""

import errno
import os
import sys
import time
from typing import TextIO

import click

from jobs_lint.errors import JobsLintError

_SECONDS_BEFORE_PROGRESS = 2
_READER_HAS_LEFT = (errno.EPIPE, errno.EINVAL)  # the second on Windows


def wants_colour(choice: str, stream: TextIO) -> bool:
    if choice != "auto":
        return choice == "always"
    return not os.environ.get("NO_COLOR") and bool(os.environ.get("FORCE_COLOR") or stream.isatty())


def stand_in_for_closed_streams() -> None:
    """Python has None for a stream that was closed before it started, as by `>&-`."""
    for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
        if getattr(sys, name) is None:
            setattr(sys, name, open(os.devnull, mode))  # noqa: SIM115


def write(stream: TextIO, content: str | bytes) -> None:
    """Text goes out as UTF-8 whatever the locale. A reader that has left, as `head` does, is no error."""
    try:
        stream.buffer.write(content.encode(errors="backslashreplace") if isinstance(content, str) else content)
        stream.buffer.flush()
    except OSError as error:
        discard(stream)
        if stream is not sys.stderr and error.errno not in _READER_HAS_LEFT:
            raise JobsLintError(f"cannot write to standard output: {error.strerror}") from None


def discard(stream: TextIO) -> None:
    """Or Python would try to write the rest as it exits, and complain."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


def show(stream: TextIO, text: str, colour: str) -> None:
    write(stream, text if "\x1b" not in text or wants_colour(colour, stream) else click.unstyle(text))


def note(line: str) -> None:
    write(sys.stderr, f"{line}\n")


class ProgressLine:
    """Appears on a terminal once a run has taken a while, and is wiped when the run ends."""

    def __init__(self) -> None:
        self._started = time.monotonic()

    def __call__(self, done: int, total: int) -> None:
        if time.monotonic() - self._started > _SECONDS_BEFORE_PROGRESS and sys.stderr.isatty():
            write(sys.stderr, "\r\x1b[K" + (f"checking... {100 * done // total}%" if done < total else ""))
