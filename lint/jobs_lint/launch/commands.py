"""Reads what a container runs: torchrun, mpirun, plain Python, or something that cannot be told."""

import itertools
import re
from collections.abc import Iterator
from enum import Enum, auto
from typing import NamedTuple

from jobs_lint.syntax.nodes import Node
from jobs_lint.syntax.unknowns import PLACEHOLDER
from jobs_lint.views.numbers import Number, is_count

_LONGEST_SCRIPT = 2**16
_SHELLS = ("sh", "bash", "dash", "ash", "zsh")
_WRAPPERS = ("exec", "env", "time", "nohup", "uv", "poetry", "run")
_HOUSEKEEPING = (
    *("cd", "echo", "export", "set", "mkdir", "ls", "cp", "ln", "tar", "cat", "tee", "tail", "sleep", "true", "date"),
    *("pip", "pip3", "apt", "apt-get", "git", "wget", "curl", "nvidia-smi", "ulimit", "printenv"),
)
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
_RANK_SPAWNERS = ("torchrun", "deepspeed", "accelerate", ".sh", "bash", *_TORCHRUN_MODULES)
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
    IDLE = auto()  # not even a program, as with `sleep infinity`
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
    def number(self) -> Number | None:
        return Number(int(self.value), self.node) if is_count(self.value) else None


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
    lines = _simple_commands(script) if script else [[Word(item.text, item) for item in items]]
    commands = [_read_words(line) for line in lines if _program(line) not in _HOUSEKEEPING]
    if not commands:
        return Command(Launcher.IDLE, {})
    *before, last = commands
    if last.launcher is Launcher.PYTHON:
        return last if all(one.launcher is Launcher.PYTHON for one in before) else UNKNOWN
    # A launcher that something else follows may only be preparing the data.
    if any(one.launcher in (Launcher.TORCHRUN, Launcher.MPIRUN) for one in before):
        return UNKNOWN
    is_steered = script and (re.search(r"PET_\w{1,30}=|OMPI_MCA", script.text) or sources_a_file(script.text))
    return last._replace(complete=last.complete and not is_steered)


def sources_a_file(script: str) -> bool:
    """Then any variable may be set."""
    return bool(re.search(r"(?m)(?:^|[;&]|then )[ \t]{0,99}(?:source|eval|\.) ", script))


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
    text = re.sub(r"\$\(\([^()]*\)\)|\$\([^()]*\)|`[^`]*`", "$_", re.sub(r"\$\((PET_\w+)\)", r"$\1", text))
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
        while rest and re.fullmatch("-[uOBEs]+|-[WX].*", rest[0].text):
            rest = rest[2:] if rest[0].text in ("-W", "-X") else rest[1:]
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
        name = "nproc-per-node" if name.startswith("npr") else name
        # Passing on the operator's own variable is as good as no flag.
        if value.strip("$(){}") != f"PET_{name.upper().replace('-', '_')}":
            flags[name] = Flag(word, value)
    return Command(Launcher.TORCHRUN, flags, complete=True)


def _mpirun(words: list[Word]) -> Command:
    flags: dict[str, Flag] = {}
    rest = iter(words)
    for word in rest:
        if not word.text.startswith("-"):
            # Several programs, or ranks that each take several GPUs, are beyond the arithmetic of slots.
            is_simple = not any(one.text in (":", "-g") or one.text.endswith(_RANK_SPAWNERS) for one in words)
            return Command(Launcher.MPIRUN, flags, complete=is_simple and not PLACEHOLDER.match(word.text))
        name, equals, value = word.text.lstrip("-").partition("=")
        if name not in _MPIRUN_OPTIONS:
            break
        values = [value] if equals else [next(rest, word).text for _ in range(_MPIRUN_OPTIONS[name])]
        if len(values) == 2:
            name = values.pop(0)
        flags["np" if name in ("n", "c") else name] = Flag(word, "".join(values))
    return Command(Launcher.MPIRUN, flags)
