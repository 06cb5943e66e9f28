"""References, cycles and arguments, in v1 graphs and compiled pipelines alike."""

import re
from collections.abc import Collection, Iterator

from jobs_lint.kinds.pipelines.compiled import PipelineComponent, PipelineTask, Platform
from jobs_lint.kinds.pipelines.components import INPUT_PLACEHOLDERS, OUTPUT_PLACEHOLDERS, Component, ComponentTask
from jobs_lint.kinds.pipelines.graphs import Graph, Link, Task
from jobs_lint.rule import Node, Problem, Severity, code, listing, suggest
from jobs_lint.views.base import View
from jobs_lint_rules.groups import PIPELINES

_LONGEST_PATH = 8


def _no_such(place: Node, name: str, what: str, choices: Collection[str], view: View) -> Problem:
    advice = suggest(name, choices)
    if view.resource.generated:
        advice = f"this file is compiled, so correct the `@dsl.pipeline` function{advice and '; '}{advice}"
    return Problem(place, f"{what} {code(name)}", advice or "declare it, or correct the name")


@PIPELINES.rule(Severity.ERROR)
def unknown_reference(graph: Graph) -> Iterator[Problem]:
    """A name refers to no task, input, output, component or executor.

    kfp 1.8 fails at load or compile time, with no line. The v2 backend accepts the upload, and fails when the
    run is created or in the middle of it. A component given only by `url` or `name` is never fetched, so
    nothing is said about its ports.
    """
    links = [link for task in graph.tasks.values() for link in (*task.arguments, *task.conditions)]
    for link in (*links, *graph.results):
        yield from _broken_link(link, graph)
    for name in (name for task in graph.tasks.values() for name in task.after if graph.lacks_task(name.text)):
        yield _no_such(name, name.text, "there is no task", graph.tasks, graph)
    for link in graph.results:
        if graph.outputs.lacks(link.name):
            yield _no_such(link.node.key, link.name, "the graph declares no output", graph.outputs, graph)


def _broken_link(link: Link, graph: Graph) -> Iterator[Problem]:
    if link.graph_input and graph.inputs.lacks(link.graph_input.text):
        yield _no_such(link.graph_input, link.graph_input.text, "the graph has no input", graph.inputs, graph)
    if link.task and graph.lacks_task(link.task.text):
        yield _no_such(link.task, link.task.text, "there is no task", graph.tasks, graph)
    elif link.task and link.output and (producer := graph.tasks.get(link.task.text)):
        if producer.outputs is not None and producer.outputs.lacks(link.output.text):
            yield _no_such(
                link.output, link.output.text, f"task {code(link.task.text)} has no output", producer.outputs, graph
            )


@unknown_reference.also
def _in_command(component: Component) -> Iterator[Problem]:
    for entry in filter(None, component.placeholders):
        if entry.name in INPUT_PLACEHOLDERS and entry.string is not None and component.inputs.lacks(entry.text):
            yield _no_such(entry, entry.text, "the component has no input", component.inputs, component)
        elif entry.name in OUTPUT_PLACEHOLDERS and component.outputs.lacks(entry.text):
            yield _no_such(entry, entry.text, "the component has no output", component.outputs, component)
    for entry in component.container["fileOutputs"].entries:
        if component.outputs.lacks(entry.name):
            yield _no_such(entry.key, entry.name, "the component has no output", component.outputs, component)


@unknown_reference.also
def _to_executor(component: PipelineComponent) -> Iterator[Problem]:
    label, pipeline = component.label, component.pipeline
    if label and component.executor.absent:
        yield _no_such(label, label.text, "there is no executor", pipeline.executors.fields, component)
    elif label.absent and component.node["dag"].absent:
        yield Problem(component.node, "the component has neither a `dag` nor an `executorLabel`", "compile it again")
    container = component.executor["container"]
    for word in (*container["command"], *container["args"]):
        found = re.fullmatch(r"\{\{\$\.(in|out)puts\.(?:parameters|artifacts)\['([^']*)'\][\w.]*\}\}", word.text)
        ports = component.inputs if found and found[1] == "in" else component.outputs
        if found and ports.lacks(found[2]) and not found[2].startswith("pipelinechannel--"):
            yield _no_such(word, found[2], f"the component has no {found[1]}put", ports, component)


@unknown_reference.also
def _to_component(task: PipelineTask) -> Iterator[Problem]:
    name, components = task.reference, task.pipeline.components
    if name.absent:
        yield Problem(name, "the task names no component", "compile the pipeline again")
    elif name and components[name.text].absent:
        yield _no_such(name, name.text, "there is no component", components.fields, task)
    given = {link.name: link.node for link in task.arguments}
    condition, items = (
        task.node.get("triggerPolicy", "condition"),
        task.node.get("parameterIterator", "items", "inputParameter"),
    )
    read = [(condition, name) for name in re.findall(r"inputs\.parameter(?:_value)?s\['([^'\n]*)'\]", condition.text)]
    for place, input_name in [*read, *([(items, items.text)] if items else [])]:
        if input_name not in given and task.lists_every_argument:
            yield _no_such(place, input_name, "the task is given no input", given, task)


@unknown_reference.also
def _from_platform(platform: Platform) -> Iterator[Problem]:
    if not ((pipeline := platform.pipeline) and pipeline.executors):
        return
    for entry in (entry for entry in platform.executors.entries if pipeline.executors[entry.name].absent):
        message = f"there is no executor {code(entry.name)}, so these Kubernetes settings are ignored"
        yield Problem(entry.key, message, "compile the pipeline again")
    # Several tasks can share an executor, so a task of that name in any graph will do.
    tasks: dict[str, list[PipelineTask]] = {}
    for task in (task for component in pipeline.reachable for task in component.tasks):
        tasks.setdefault(task.node.name, []).append(task)
    for source in (node for node in platform.executors.walk() if node.name == "taskOutputParameter"):
        name, output = source["producerTask"], source["outputParameterKey"]
        if name.text and name.text not in tasks:
            yield _no_such(name, name.text, "there is no task", tasks, platform)
        elif name.text and output and all(one.outputs and one.outputs.lacks(output.text) for one in tasks[name.text]):
            yield _no_such(output, output.text, f"task {code(name.text)} has no output", (), platform)


@PIPELINES.rule(Severity.ERROR)
def task_cycle(graph: Graph) -> Iterator[Problem]:
    """Tasks wait for each other in a circle.

    None of them can ever start. Each cycle is reported once, at the reference that closes it.
    """
    for names, reference in graph.cycles():
        shown = names if len(names) <= _LONGEST_PATH else [*names[:4], f"… ({len(names) - 6} more)", *names[-2:]]
        yield Problem(
            reference, f"tasks wait for each other: {' -> '.join([*shown, names[0]])}", "remove one of these links"
        )


@PIPELINES.rule(Severity.ERROR)
def missing_argument(task: Task) -> Iterator[Problem]:
    """A task gives no value for a required input.

    An input is required if it has no default and is not optional. kfp 1.8 lets this pass when no placeholder
    uses the input; that is a warning.
    """
    given = {link.name for link in task.arguments}
    # An argument with an unknown name is probably the missing one, misspelt.
    is_misspelt = isinstance(task, ComponentTask) and task.inputs and any(map(task.inputs.lacks, given))
    if not task.inputs or not task.lists_every_argument or is_misspelt:
        return
    lacking = [name for name, port in task.inputs.items() if port.required and name not in given]
    if not lacking:
        return
    is_certain = not isinstance(task, ComponentTask) or task.runtime != "kfp1" or any(map(task.reads_input, lacking))
    advice = "pass it in the component's Python call" if task.resource.generated else "add it under `arguments`"
    related = {task.inputs[lacking[0]].node: "declared here"}
    message = f"no value is given for the required input{'s' if lacking[1:] else ''} {listing(lacking, 'and')}"
    place = task.node["inputs" if task.resource.generated else "arguments"]
    yield Problem(place, message, advice, related, None if is_certain else Severity.WARNING)


@PIPELINES.rule(Severity.ERROR)
def unknown_argument(task: ComponentTask) -> Iterator[Problem]:
    """A task gives a value for an input that its component does not have.

    kfp 1.8 fails with a KeyError for a container, and drops the value for a graph. In a compiled pipeline such
    inputs are normal.
    """
    for link in task.arguments:
        if task.inputs is not None and task.inputs.lacks(link.name):
            yield _no_such(link.node.key, link.name, "the component has no input", task.inputs, task)
