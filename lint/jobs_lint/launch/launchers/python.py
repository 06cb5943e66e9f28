"""Python's own command line."""

import re
from typing import NamedTuple

from jobs_lint.launch.programs import Program
from jobs_lint.launch.values import Value

# A script or module with one of these in its name probably starts processes of its own.
_LAUNCHER_NAMES = r"launch|deepspeed|accelerate|torch\.distributed|torchrun|horovod|composer|spawn|vllm|sglang|axolotl"
# So does one that is told how many devices or processes to use.
_SPAWNING_ARGUMENTS = (
    r"(?i)devices|gpus|n(?:um)?[-_]?proc|multiprocess|spawn|world[-_]size|strategy|tensor[-_]parallel[-_]size"
)


class Python(NamedTuple):
    entry: Value  # the script or the module
    is_module: bool
    arguments: list[Value]

    @property
    def is_one_process(self) -> bool:
        """False where it may start processes of its own."""
        name = self.entry.text
        if name is None or not (self.is_module or name.endswith(".py")):
            return False
        if re.search(_LAUNCHER_NAMES, name.rpartition("/")[2]):
            return False
        passes_count = any(part.variable == "PET_NPROC_PER_NODE" for word in self.arguments for part in word.parts)
        return not passes_count and not any(re.search(_SPAWNING_ARGUMENTS, word.outline) for word in self.arguments)


def python_in(program: Program) -> Python | None:
    """None for another program, and for Python with no script or module."""
    if not re.fullmatch(r"python[\d.]*", program.name):
        return None
    rest = program.arguments
    while rest and re.fullmatch("-[uOBEs]+|-[WX].*", rest[0].outline):
        rest = rest[2:] if rest[0].outline in ("-W", "-X") else rest[1:]
    if len(rest) > 1 and rest[0].outline == "-m":
        return Python(rest[1], True, rest[2:])
    return Python(rest[0], False, rest[1:]) if rest and not rest[0].outline.startswith("-") else None
