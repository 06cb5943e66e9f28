"""What evaluating a container gives: the programs that it starts, and the scripts that start them."""

from typing import NamedTuple

from jobs_lint.launch.mounts import MountedFile
from jobs_lint.launch.shell.tree import Parsed
from jobs_lint.launch.values import HOLE, Environment, Value


class Circumstances(NamedTuple):
    """How a program comes to run."""

    folder: str | None = None  # the working folder, if it is known
    has_shell: bool = False  # false for the container's own command
    is_certain: bool = True  # false in a branch that may not be taken
    is_background: bool = False
    is_piped: bool = False  # before a `|`
    is_substituted: bool = False  # inside `$(...)`
    aborts_on_unset: bool = False  # `set -u`


class Program:
    """One command, with its wrappers such as `env` and `exec` taken off. The shell's built-ins count too."""

    def __init__(self, words: list[Value], environment: Environment, circumstances: Circumstances) -> None:
        self.words, self.environment, self.circumstances = words, environment, circumstances
        base = words[0].outline.rpartition("/")[2]
        self.name = "" if HOLE in base else base  # without its folder; empty if it is unknown

    @property
    def arguments(self) -> list[Value]:
        return self.words[1:]


class Status(NamedTuple):
    """How a command ended."""

    code: int | None = 0  # None if it is unknown
    decided_by: Program | None = None
    is_assumed: bool = False  # a program that is taken to succeed, as programs mostly do


class Script(NamedTuple):
    shell: Value  # the program that reads it, such as `/bin/sh`
    text: Value
    parsed: Parsed
    arguments: list[Value]  # for `-c`, from `$0` on; for a file, from `$1` on
    file: MountedFile | None = None  # None for the text after `-c`


class FileUse(NamedTuple):
    """A command needs a file below the mount of a ConfigMap."""

    word: Value
    file: MountedFile
    circumstances: Circumstances
    is_executed: bool  # directly, and not by naming its interpreter


class Trace:
    """In the order of running."""

    def __init__(self) -> None:
        self.programs: list[Program] = []
        self.scripts: list[Script] = []
        self.files: list[FileUse] = []
        self.written_files: list[Value] = []  # where output is redirected to
        self.status = Status(None)  # the container's
        self.obstacle = ""  # why a part of the command was not followed, if any
