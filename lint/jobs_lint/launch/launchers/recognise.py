"""Which launcher a program is."""

from collections.abc import Callable
from typing import NamedTuple

from jobs_lint.launch.launchers import accelerate, deepspeed, mpirun, torchrun
from jobs_lint.launch.launchers.base import Launch
from jobs_lint.launch.launchers.options import CommandLine
from jobs_lint.launch.launchers.python import python_in
from jobs_lint.launch.programs import Program
from jobs_lint.launch.values import Value


class _Launcher(NamedTuple):
    view: type[Launch]
    read_line: Callable[[list[Value]], CommandLine]
    subcommand: str = ""


_TORCHRUN = _Launcher(torchrun.Torchrun, torchrun.read_line)
_MPIRUN = _Launcher(mpirun.Mpirun, mpirun.read_line)
_DEEPSPEED = _Launcher(deepspeed.DeepSpeed, deepspeed.read_line)
_ACCELERATE = _Launcher(accelerate.Accelerate, accelerate.read_line)
_BY_PROGRAM = {
    "torchrun": _TORCHRUN,
    "tune": _Launcher(torchrun.TuneRun, torchrun.read_line, "run"),
    "accelerate": _ACCELERATE._replace(subcommand="launch"),
    "accelerate-launch": _ACCELERATE,
    "deepspeed": _DEEPSPEED,
    **dict.fromkeys(("mpirun", "mpiexec", "mpiexec.hydra"), _MPIRUN),
}
_BY_MODULE = {
    **dict.fromkeys(("torch.distributed.run", "torch.distributed.launch"), _TORCHRUN),
    "accelerate.commands.launch": _ACCELERATE,
    "deepspeed.launcher.runner": _DEEPSPEED,
}
LAUNCHER_PROGRAMS = frozenset(_BY_PROGRAM)


def launcher_of(program: Program) -> tuple[type[Launch], CommandLine] | None:
    launcher, words = _BY_PROGRAM.get(program.name), program.arguments
    if (python := python_in(program)) and python.is_module:
        launcher, words = _BY_MODULE.get(python.entry.outline), python.arguments
    if not launcher or (launcher.subcommand and (not words or words[0].text != launcher.subcommand)):
        return None
    line = launcher.read_line(words[1:] if launcher.subcommand else words)
    if line.get("help", "h", "version", "V") or (launcher.view is torchrun.TuneRun and not line.flags):
        return None  # with no flag, `tune run` starts its recipe as one plain process
    return launcher.view, line
