"""A flag goes to the script, and not to the launcher that it is for."""

import re
from collections.abc import Iterator
from itertools import takewhile

from jobs_lint.launch.launchers.base import Launch
from jobs_lint.launch.launchers.recognise import LAUNCHER_PROGRAMS
from jobs_lint.launch.values import Note, Value
from jobs_lint.rule import Problem, Severity, listing
from jobs_lint_rules._launch import node_of
from jobs_lint_rules.groups import COMMAND

_TORCHRUN = ("nnodes", "nproc-per-node", "standalone", "rdzv-backend", "rdzv-endpoint", "rdzv-id", "rdzv-conf")
# Not `--node_rank`, `--master_addr`, `--num_gpus` and their kin, which many scripts take themselves.
_OWN_FLAGS = {
    "torchrun": _TORCHRUN,
    "tune run": _TORCHRUN,
    "accelerate launch": (
        *("num-processes", "num-machines", "machine-rank", "main-process-ip", "main-process-port", "multi-gpu"),
    ),
    "deepspeed": ("hostfile", "no-ssh", "force-multi"),
    "mpirun": ("np", "npernode", "allow-run-as-root", "oversubscribe", "map-by", "bind-to"),
}
# A script with such a name may pass flags on to a launcher of its own.
_WRAPPER = r"(?:^|/)(?:ba)?sh$|\.sh$|launch[^/]*$|horovodrun$|^torch\.distributed"


@COMMAND.rule(Severity.WARNING)
def launcher_flag_after_script(launch: Launch) -> Iterator[Problem]:
    """A launcher's flag stands after the script.

    A launcher reads flags only up to the script, and hands the rest to it. With `torchrun train.py --nnodes=2`,
    torchrun keeps its default, and the script refuses or ignores the flag. A flag that the launcher has too is left
    alone, and so are those that scripts often take themselves, such as `--node_rank` and `--num_gpus`.
    """
    words = list(takewhile(lambda word: word.outline != "--", launch.line.rest))
    following = [*words[2:], Value()]
    misplaced = [word for word, value in zip(words[1:], following, strict=False) if _is_misplaced(word, value, launch)]
    if not misplaced or any(map(_starts_another_command, words[: words.index(misplaced[0])])):
        return
    # Flags that contradict the launch were not meant for it.
    if any(word.outline == "--standalone" for word in misplaced) and (launch.node_range or (1, 1))[1] > 1:
        return
    flags = listing((word.outline.partition("=")[0] for word in misplaced), "and")
    verb, pronoun = ("comes", "it") if len(misplaced) == 1 else ("come", "them")
    message = f"{flags} {verb} after the script, so the script gets {pronoun} and {launch.launcher} does not"
    yield Problem(node_of(misplaced[0], launch.run), message, f"move {pronoun} before the script")


def _is_misplaced(word: Value, following: Value, launch: Launch) -> bool:
    flag, equals, _ = word.outline.partition("=")
    name = flag.lstrip("-").replace("_", "-")
    if not flag.startswith("-") or name not in _OWN_FLAGS.get(launch.launcher, ()):
        return False
    if launch.line.get(*(("np", "n", "c") if name == "np" else (name,))):
        return False
    if name == "nnodes":  # where the controller gives the launcher its count, this one is for the script
        return launch.nodes.is_default
    # The launcher reads `PET_RDZV_ID` by itself, so `--rdzv-id=$PET_RDZV_ID` tells the script.
    injected = (word if equals else following).noted(Note.INJECTED)
    return not injected or injected.variable != f"PET_{name.upper().replace('-', '_')}"


def _starts_another_command(word: Value) -> bool:
    text = word.outline
    is_launcher = text.rpartition("/")[2] in LAUNCHER_PROGRAMS
    return is_launcher or text in (":", ";", "&&") or bool(re.search(_WRAPPER, text))
