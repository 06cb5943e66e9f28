"""A v1 component's inputs and outputs, and how its command uses them."""

import itertools
import re
from collections.abc import Iterator

from jobs_lint.kinds.pipelines.components import OUTPUT_PLACEHOLDERS, Component, ComponentTask
from jobs_lint.rule import COMPONENTS, Node, Problem, Severity, code
from jobs_lint_rules._tables import repeats
from jobs_lint_rules.groups import PIPELINES

_BY_VALUE_OR_PATH = ("inputValue", "inputPath", "inputUri")


@PIPELINES.rule(Severity.ERROR)
def duplicate_port(component: Component) -> Iterator[Problem]:
    """Two inputs or outputs have the same name, or end up as the same one.

    An exact repeat fails to load. Names that differ only in punctuation share one file if they are used by
    path, and kfp 2 merges inputs that differ only in case or punctuation.
    """
    for side, ports, by_path in (("input", component.inputs, "inputPath"), ("output", component.outputs, "outputPath")):
        for name, first in repeats(item["name"] for item in component.node[f"{side}s"]):
            yield Problem(
                name, f"{side} {code(name.text)} is declared twice", "rename one", {first: "first declared here"}
            )
        seen: dict[str, Node] = {}
        for text, port in ports.items():
            if component.runtime == "kfp2":
                key, outcome = re.sub(r"[^a-z0-9]+", "_", text.lower()).strip("_"), "become one in kfp 2"
            elif component.uses(text, by_path):
                key, outcome = re.sub(r"[^-_.0-9a-zA-Z]+", "_", text), "share one file"
            else:
                continue
            if (first := seen.setdefault(key, port.node)) is not port.node:
                yield Problem(
                    port.node, f"{code(first.text)} and {code(text)} {outcome}", "rename one", {first: "the other"}
                )
    for entry in component.container["fileOutputs"].entries:
        if component.runtime == "kfp1" and component.uses(entry.name, "outputPath"):
            message = f"output {code(entry.name)} has both a fixed file and an `outputPath`"
            yield Problem(entry.key, message, "remove it from `fileOutputs`")


@PIPELINES.rule(Severity.WARNING)
def unwritten_output(component: Component) -> Iterator[Problem]:
    """Nothing gives a declared output its value.

    The program is never told where to write it, or the graph has no entry for it, so a task that uses it fails.
    For a nested graph that is an error, since kfp 1.8 cannot compile it.
    """
    graph, container = component.graph, component.container
    for name, port in component.outputs.items():
        if graph and (values := graph.node["outputValues"]) and values[name].absent:
            if not any(component.outputs.lacks(link.name) for link in graph.results):
                severity = Severity.ERROR if component.is_nested and component.runtime == "kfp1" else None
                yield Problem(
                    port.node, f"output {code(name)} has no value", "add it to `outputValues`", severity=severity
                )
        elif container and not component.uses(name, *OUTPUT_PLACEHOLDERS) and component.command_is_known:
            in_file = not container.get("fileOutputs", name).absent and component.runtime != "kfp2"
            if not in_file and not _finds_outputs_itself(component):
                message = f"the command is never given a path for output {code(name)}"
                yield Problem(port.node, message, f"add `{{outputPath: {name}}}` to the command")


def _finds_outputs_itself(component: Component) -> bool:
    """Through the executor's input, or under a misspelt name that is reported by itself."""
    named = [entry.text for entry in component.placeholders if entry.name in OUTPUT_PLACEHOLDERS]
    return (
        any(map(component.outputs.lacks, [*named, *component.container["fileOutputs"].fields]))
        or any(entry.name in ("executorInput", "outputMetadata") for entry in component.placeholders)
        or any("{{$" in node.text for word in component.words for node in word.walk())
    )


@PIPELINES.rule(Severity.WARNING)
def forwarded_optional_input(task: ComponentTask) -> Iterator[Problem]:
    """A graph passes on an optional input that has no default.

    When the caller leaves it out, kfp 1.8 fails with a KeyError, even if the task's own input is optional.
    """
    for link in task.arguments if task.runtime == "kfp1" else ():
        port = task.graph.source_port(link) if link.graph_input else None
        if link.graph_input and port and not port.required and port.default.absent:
            message = f"compiling fails whenever the optional input {code(port.node.text)} is left out"
            yield Problem(
                link.graph_input, message, "give the input a default", {port.node: "declared here"}, target=COMPONENTS
            )


@PIPELINES.rule(Severity.WARNING)
def dangling_flag(component: Component) -> Iterator[Problem]:
    """An optional input follows a flag with no `isPresent` guard.

    When the input is left out its placeholder vanishes and the flag stays, so `--tag X --fast` becomes
    `--tag --fast`.
    """
    words = component.words
    for flag, word in itertools.pairwise(words):
        name = next((word[placeholder] for placeholder in _BY_VALUE_OR_PATH if word[placeholder]), None)
        port = component.inputs.get(name.text) if name else None
        if (
            name
            and port
            and not port.required
            and port.default.absent
            and re.fullmatch(r"--?[A-Za-z][\w-]*", flag.text)
        ):
            if flag.text not in ("-c", "-ec", "-exc", "-u"):
                message = (
                    f"when the optional input {code(name.text)} is left out, {code(flag.text)} is left with no value"
                )
                advice = f"wrap both in `if: {{cond: {{isPresent: {name.text}}}, then: [...]}}`, or add a default"
                yield Problem(name, message, advice, {port.node: "optional, with no default"})


@PIPELINES.rule(Severity.WARNING)
def unpinned_component(task: ComponentTask) -> Iterator[Problem]:
    """A task fetches its component from a branch.

    The component is downloaded each time the pipeline is compiled, so the pipeline changes when the branch does.
    """
    url = task.reference["url"]
    on_branch = re.search(r"/(main|master|HEAD|develop|dev|latest|refs/heads/[^/]+)/", url.text)
    if (
        on_branch
        and task.reference["spec"].absent
        and task.reference["digest"].absent
        and task.reference["text"].absent
    ):
        if not re.search(r"/[0-9a-f]{40}/", url.text):
            yield Problem(
                url, f"the component follows the branch {code(on_branch[1])}", "use a commit's hash in the URL"
            )
