"""A v1 component's inputs and outputs, and how its command uses them."""

import itertools
import re
from collections.abc import Callable, Iterator

from jobs_lint.kinds.pipelines.components import Component
from jobs_lint.kinds.pipelines.graphs import Ports
from jobs_lint.kinds.pipelines.paths import folder_name
from jobs_lint.rule import Node, Problem, Severity, code
from jobs_lint_rules._tables import repeats
from jobs_lint_rules.groups import PIPELINES

_INTERPRETER_FLAGS = ("-c", "-ec", "-exc", "-u")


@PIPELINES.rule(Severity.ERROR)
def duplicate_port(component: Component) -> Iterator[Problem]:
    """Two inputs or outputs have the same name, or end up as the same one.

    An exact repeat fails to load. Names that differ only in punctuation share one file if they are used by
    path, and kfp 2 merges inputs that differ only in case or punctuation.
    """
    yield from _clashes(component, "input", component.inputs)
    yield from _clashes(component, "output", component.outputs)
    if component.runtime != "kfp1":
        return
    for entry in component.container["fileOutputs"].entries:
        if component.uses(entry.name, "outputPath"):
            message = f"output {code(entry.name)} has both a fixed file and an `outputPath`"
            yield Problem(entry.key, message, "remove it from `fileOutputs`")


def _clashes(component: Component, side: str, ports: Ports) -> Iterator[Problem]:
    for name, first in repeats(item["name"] for item in component.node[f"{side}s"]):
        message = f"{side} {code(name.text)} is declared twice"
        yield Problem(name, message, "rename one", {first: "first declared here"})
    if component.runtime == "kfp2":
        yield from _alike([port.node for port in ports.values()], _python_name, "become one in kfp 2")
    else:
        by_path = [port.node for name, port in ports.items() if component.uses(name, f"{side}Path")]
        yield from _alike(by_path, folder_name, "share one file")


def _alike(names: list[Node], converted: Callable[[str], str], outcome: str) -> Iterator[Problem]:
    seen: dict[str, Node] = {}
    for name in names:
        first = seen.setdefault(converted(name.text), name)
        if first is not name:
            message = f"{code(first.text)} and {code(name.text)} {outcome}"
            yield Problem(name, message, "rename one", {first: "the other"})


def _python_name(port: str) -> str:
    return re.sub(r"[^_a-z0-9]+", "_", port.lower()).strip("_")


@PIPELINES.rule(Severity.WARNING)
def dangling_flag(component: Component) -> Iterator[Problem]:
    """An optional input follows a flag with no `isPresent` guard.

    When the input is left out its placeholder vanishes and the flag stays, so `--tag X --fast` becomes
    `--tag --fast`.
    """
    for flag, word in itertools.pairwise(component.words):
        if not re.fullmatch(r"--?[A-Za-z][\w-]*", flag.text) or flag.text in _INTERPRETER_FLAGS:
            continue
        name = word["inputValue"] or word["inputPath"] or word["inputUri"]
        port = component.inputs.get(name.text)
        if name and port and not port.required and port.default.absent:
            message = f"when the optional input {code(name.text)} is left out, {code(flag.text)} is left with no value"
            advice = f"wrap both in `if: {{cond: {{isPresent: {name.text}}}, then: [...]}}`, or add a default"
            yield Problem(name, message, advice, {port.node: "optional, with no default"})
