"""Python, where a launcher expects a script."""

import re
from collections.abc import Iterator

from jobs_lint.launch.launchers.base import Launch
from jobs_lint.launch.launchers.mpirun import Mpirun
from jobs_lint.rule import Problem, Severity
from jobs_lint_rules._launch import node_of
from jobs_lint_rules.command._scripts import quoted
from jobs_lint_rules.groups import COMMAND


@COMMAND.rule(Severity.ERROR)
def interpreter_as_script(launch: Launch) -> Iterator[Problem]:
    """A launcher that starts Python by itself is given `python` as its script.

    torchrun, accelerate and deepspeed run `python SCRIPT`, so `torchrun python train.py` looks for a Python file
    called `python`, and every process fails. Name the script alone, or add `--no_python`. Only mpirun takes a whole
    command.
    """
    line = launch.line
    if isinstance(launch, Mpirun) or not line.rest or not re.fullmatch(r"(?:\S*/)?python[\d.]*", line.rest[0].outline):
        return
    is_waived = any(flag.name.startswith("no-p") for flag in line.flags)
    if not is_waived and launch.program.environment.variables.get("PET_NO_PYTHON") is None:
        message = f"{launch.launcher} starts Python by itself, so it takes {quoted(line.rest[0])} for the script"
        yield Problem(node_of(line.rest[0], launch.run), message, "remove it, with any options of Python's own")
