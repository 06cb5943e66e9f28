"""Writing to standard output and standard error: colour, encoding, progress and closed pipes."""

import os
import sys
import time
from typing import TextIO

import click

_SECONDS_BEFORE_PROGRESS = 2


def wants_colour(choice: str, stream: TextIO) -> bool:
    if choice != "auto":
        return choice == "always"
    return not os.environ.get("NO_COLOR") and bool(os.environ.get("FORCE_COLOR") or stream.isatty())


def write(stream: TextIO, content: str | bytes) -> None:
    """Text goes out as UTF-8 whatever the locale. A reader that has left, as `head` does, is no error."""
    try:
        stream.buffer.write(content.encode(errors="backslashreplace") if isinstance(content, str) else content)
        stream.buffer.flush()
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())  # or Python would complain as it exits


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
