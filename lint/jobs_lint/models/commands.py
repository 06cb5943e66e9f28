"""Reads what a container runs: torchrun, mpirun, plain Python, or something that cannot be told."""

import itertools
import re
from collections.abc import Iterator
from enum import Enum, auto
from typing import NamedTuple

from jobs_lint.models.base import Known, is_count
from jobs_lint.reading.nodes import Node
from jobs_lint.reading.unknowns import PLACEHOLDER

_LONGEST_SCRIPT = 2**16
_SHELLS = ("sh", "bash", "dash", "ash", "zsh")
_WRAPPERS = ("exec", "env", "time", "nohup")
_HOUSEKEEPING = ("cd", "echo", "export", "set", "pip", "pip3", "mkdir", "ls", "sleep", "nvidia-smi", "tee", "cp", "env")
_OPENS, _CLOSES = ("if", "case", "for", "while", "until", "{"), ("fi", "esac", "done", "}")
_TORCHRUN_MODULES = ("torch.distributed.run", "torch.distributed.launch")
# A script or module with one of these in its name probably starts processes of its own.
_OTHER_LAUNCHERS = (
    "launch",
    "deepspeed",
    "accelerate",
    "torch.distributed",
    "torchrun",
    "horovod",
    "composer",
    "spawn",
)
_TORCHRUN_SWITCHES = ("standalone", "m", "module", "no-python", "run-path", "use-env", "virtual-local-rank")
# How many values each mpirun option takes. Past an option that is not here, the line cannot be followed.
_MPIRUN_OPTIONS = {
    **dict.fromkeys(("mca", "gmca", "prtemca", "pmixmca", "genv", "env"), 2),
    **dict.fromkeys(("np", "n", "c", "N", "npernode", "ppn", "perhost", "x", "H", "host", "hosts", "hostfile", "f"), 1),
    **dict.fromkeys(("machinefile", "map-by", "bind-to", "rank-by", "prefix", "wdir", "wd", "output-filename"), 1),
    **dict.fromkeys(("allow-run-as-root", "oversubscribe", "tag-output", "timestamp-output", "display-map", "v"), 0),
    **dict.fromkeys(("report-bindings", "display-allocation", "use-hwthread-cpus", "merge-stderr-to-stdout", "q"), 0),
}


class Launcher(Enum):
    TORCHRUN = auto()
    MPIRUN = auto()
    PYTHON = auto()  # plainly no launcher at all
    UNKNOWN = auto()


class Word(NamedTuple):
    text: str
    item: Node  # the item of `command` or `args` that it is in


class Flag(NamedTuple):
    word: Word
    value: str

    @property
    def node(self) -> Node:
        return self.word.item.part(self.word.text)

    @property
    def number(self) -> Known | None:
        return Known(int(self.value), self.node) if is_count(self.value) else None


class Command(NamedTuple):
    launcher: Launcher
    flags: dict[str, Flag]  # the launcher's own, without dashes and with `-` for `_`
    complete: bool = False  # whether a flag that is not listed is certainly not given


UNKNOWN = Command(Launcher.UNKNOWN, {})


def read_command(command: Node, args: Node) -> Command:
    items = [*command, *args]
    # With no `command`, the image's entrypoint decides what the arguments mean.
    if not command.items or command.open or args.open or not all(items):
        return UNKNOWN
    script = shell_script(items)
    if not script:
        return _read_words([Word(item.text, item) for item in items])
    lines = [line for line in _simple_commands(script) if _program(line) not in _HOUSEKEEPING]
    commands = [_read_words(line) for line in lines]
    launchers = [found for found in commands if found.launcher in (Launcher.TORCHRUN, Launcher.MPIRUN)]
    if len(launchers) == 1:
        # A script can also steer a launcher through the environment.
        steered = re.search(r"PET_|OMPI_MCA|(^|[\s;])(source|\.) ", script.text)
        return launchers[0]._replace(complete=launchers[0].complete and not steered)
    return commands[0] if commands and all(found.launcher is Launcher.PYTHON for found in commands) else UNKNOWN


def shell_script(items: list[Node]) -> Node | None:
    """The script of `sh -c SCRIPT`."""
    if items and items[0].text.rpartition("/")[2] in _SHELLS:
        for option, script in itertools.pairwise(items):
            if re.fullmatch(r"-[a-bd-z]*c[a-z]*", option.text):
                return script if script and script.text != "--" else items[-1]
    return None


def _simple_commands(script: Node) -> Iterator[list[Word]]:
    """The commands that a script always runs. A conditional stretch comes out as one unknown command."""
    import shlex

    unknown = [Word("$", script)]
    if len(script.text) > _LONGEST_SCRIPT or "<<" in script.text:
        yield unknown
        return
    # shlex would also start a comment in the middle of a word, as in `${#list[@]}`.
    text = re.sub(r"(?m)(?<![^ \t\n])#.*", "", script.text).replace("\\\n", " ")
    text = re.sub(r"\$\(\([^()]*\)\)|\$\([^()]*\)|`[^`]*`", "$_", text)
    lexer = shlex.shlex(f"{text}\n", posix=True, punctuation_chars=";&|\n()")
    lexer.whitespace, lexer.whitespace_split, lexer.commenters = " \t\r", True, ""
    try:
        tokens = list(lexer)
    except ValueError:
        tokens = ["$", "\n"]
    line: list[Word] = []
    depth = 0
    for token in tokens:
        if token.strip(";&|\n()") or not token:
            line.append(Word(token, script))
        elif line:
            keywords = [word.text for word in line[:2]]
            opened = keywords[0] in _OPENS or (keywords[0] in ("then", "do", "else") and keywords[-1] in _OPENS)
            depth += opened
            if not line[0].text.isdigit():  # the end of `2>&1`
                yield unknown if depth else line
            depth = max(depth - (keywords[0] in _CLOSES), 0)
            line = []


def _without_prefix(words: list[Word]) -> list[Word]:
    start = 0
    while start < len(words) and (words[start].text in _WRAPPERS or re.match(r"\w+=", words[start].text)):
        start += 1
    return words[start:]


def _program(words: list[Word]) -> str:
    rest = _without_prefix(words)
    return rest[0].text.rpartition("/")[2] if rest else "export"


def _read_words(words: list[Word]) -> Command:
    words = _without_prefix(words)
    program, rest = words[0].text.rpartition("/")[2] if words else "", words[1:]
    if program == "torchrun":
        return _torchrun(rest)
    if program in ("mpirun", "mpiexec"):
        return _mpirun(rest)
    if re.fullmatch(r"python[\d.]*", program):
        rest = [word for word in rest if word.text != "-u"]
        texts = [word.text for word in rest[:2]] + ["", ""]
        entry = texts[1] if texts[0] == "-m" else texts[0]
        if texts[0] == "-m" and entry in _TORCHRUN_MODULES:
            return _torchrun(rest[2:])
        is_plain = (texts[0] == "-m" or entry.endswith(".py")) and not PLACEHOLDER.search(entry)
        if is_plain and not any(name in entry.rpartition("/")[2] for name in _OTHER_LAUNCHERS):
            return Command(Launcher.PYTHON, {}, complete=True)
    return UNKNOWN


def _torchrun(words: list[Word]) -> Command:
    flags: dict[str, Flag] = {}
    rest = iter(words)
    for word in rest:
        if not word.text.startswith("-"):
            return Command(Launcher.TORCHRUN, flags, complete=not PLACEHOLDER.match(word.text))
        name, equals, value = word.text.lstrip("-").partition("=")
        name = name.replace("_", "-")
        if not equals and name not in _TORCHRUN_SWITCHES:
            value = next(rest, word).text
        # argparse takes any unambiguous prefix.
        flags["nproc-per-node" if name.startswith("npr") else name] = Flag(word, value)
    return Command(Launcher.TORCHRUN, flags, complete=True)


def _mpirun(words: list[Word]) -> Command:
    flags: dict[str, Flag] = {}
    rest = iter(words)
    for word in rest:
        if not word.text.startswith("-"):
            several_programs = any(other.text == ":" for other in words)
            return Command(Launcher.MPIRUN, flags, complete=not PLACEHOLDER.match(word.text) and not several_programs)
        name, equals, value = word.text.lstrip("-").partition("=")
        if name not in _MPIRUN_OPTIONS:
            break
        values = [value] if equals else [next(rest, word).text for _ in range(_MPIRUN_OPTIONS[name])]
        if len(values) == 2:
            name = values.pop(0)
        flags["np" if name in ("n", "c") else name] = Flag(word, "".join(values))
    return Command(Launcher.MPIRUN, flags)
