"""Outputs of a v1 component that never get a value."""

import re
from collections.abc import Iterator

from jobs_lint.kinds.pipelines.components import OUTPUT_PLACEHOLDERS, Component
from jobs_lint.kinds.pipelines.graphs import Graph
from jobs_lint.kinds.pipelines.paths import OUTPUTS_FOLDER, folder_name
from jobs_lint.rule import Problem, Severity, code, written
from jobs_lint_rules.groups import PIPELINES

# The folder of one output, if it is spelt out in full.
_OUTPUT_FOLDER = OUTPUTS_FOLDER + r"""(?![\w.-])(?:/([\w.-]+)/)?"""


@PIPELINES.rule(Severity.WARNING)
def unwritten_output(component: Component) -> Iterator[Problem]:
    """Nothing gives a declared output its value.

    The program is never told where to write it, or the graph has no entry for it, so a task that uses it fails.
    For a nested graph that is an error, since kfp 1.8 cannot compile it. kfp 1.8 also collects
    `/tmp/outputs/NAME/data`, so a command, variable or default that names that folder is enough.
    """
    if component.graph:
        yield from _of_graph(component, component.graph)
    elif component.command_is_known:
        yield from _of_container(component)


def _of_graph(component: Component, graph: Graph) -> Iterator[Problem]:
    values = graph.node["outputValues"]
    if not values or any(graph.outputs.lacks(link.name) for link in graph.results):  # each is reported by itself
        return
    severity = Severity.ERROR if component.is_nested and component.runtime == "kfp1" else None
    for name, port in graph.outputs.items():
        if values[name].absent:
            yield Problem(port.node, f"output {code(name)} has no value", "add it to `outputValues`", severity=severity)


def _of_container(component: Component) -> Iterator[Problem]:
    unnamed = [name for name in component.outputs if not _has_path(component, name)]
    if not unnamed or _has_misspelt_output(component) or _asks_the_executor(component):
        return
    folders = _output_folders_named(component) if component.runtime == "kfp1" else set()
    if "" in folders:
        return
    for name in unnamed:
        if folder_name(name) in folders:
            continue
        message = f"the command is never given a path for output {code(name)}"
        yield Problem(component.outputs[name].node, message, f"add `{{outputPath: {name}}}` to the command")


def _has_path(component: Component, output: str) -> bool:
    if component.uses(output, *OUTPUT_PLACEHOLDERS):
        return True
    return component.runtime != "kfp2" and not component.container.get("fileOutputs", output).absent


def _output_folders_named(component: Component) -> set[str]:
    """An empty name stands for one that the program works out itself."""
    defaults = [port.default for port in component.inputs.values()]
    places = [*component.words, component.container["env"], *defaults]
    texts = [written(node).text for place in places for node in place.walk()]
    return {name for text in texts for name in re.findall(_OUTPUT_FOLDER, text)}


def _has_misspelt_output(component: Component) -> bool:
    named = [entry.text for entry in component.placeholders if entry.name in OUTPUT_PLACEHOLDERS]
    return any(map(component.outputs.lacks, [*named, *component.container["fileOutputs"].fields]))


def _asks_the_executor(component: Component) -> bool:
    """The executor's input lists every output's path."""
    if any(entry.name in ("executorInput", "outputMetadata") for entry in component.placeholders):
        return True
    return any("{{$" in node.text for word in component.words for node in word.walk())
