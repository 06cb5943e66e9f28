"""Names that refer to nothing, in v1 components and compiled pipelines alike."""

import re
from collections.abc import Iterator

from jobs_lint.kinds.pipelines.compiled import Pipeline, PipelineComponent, PipelineTask, Platform
from jobs_lint.kinds.pipelines.components import INPUT_PLACEHOLDERS, OUTPUT_PLACEHOLDERS, Component
from jobs_lint.kinds.pipelines.graphs import Graph, Link
from jobs_lint.rule import Problem, Severity, code
from jobs_lint_rules.groups import PIPELINES
from jobs_lint_rules.pipelines._names import no_such

_PORT_IN_COMMAND = r"\{\{\$\.(?P<side>input|output)s\.(?:parameters|artifacts)\['(?P<name>[^']*)'\][\w.]*\}\}"
_INPUT_IN_CONDITION = r"inputs\.parameter(?:_value)?s\['([^'\n]*)'\]"
_CHANNEL = "pipelinechannel--"  # an input that the compiler gives to a task, and that its component does not declare


@PIPELINES.rule(Severity.ERROR)
def unknown_reference(graph: Graph) -> Iterator[Problem]:
    """A name refers to no task, input, output, component or executor.

    kfp 1.8 fails at load or compile time, with no line. The v2 backend accepts the upload, and fails when the
    run is created or in the middle of it. A component given only by `url` or `name` is never fetched, so
    nothing is said about its ports.
    """
    for task in graph.tasks.values():
        for link in (*task.arguments, *task.conditions):
            yield from _broken_link(link, graph)
        for name in task.after:
            if graph.lacks_task(name.text):
                yield no_such(name, name.text, "there is no task", graph.tasks, graph)
    for link in graph.results:
        yield from _broken_link(link, graph)
        if graph.outputs.lacks(link.name):
            yield no_such(link.node.key, link.name, "the graph declares no output", graph.outputs, graph)


def _broken_link(link: Link, graph: Graph) -> Iterator[Problem]:
    if link.graph_input and graph.inputs.lacks(link.graph_input.text):
        yield no_such(link.graph_input, link.graph_input.text, "the graph has no input", graph.inputs, graph)
    if not link.task:
        return
    if graph.lacks_task(link.task.text):
        yield no_such(link.task, link.task.text, "there is no task", graph.tasks, graph)
    producer = graph.tasks.get(link.task.text)
    outputs = producer.outputs if producer else None
    if link.output and outputs is not None and outputs.lacks(link.output.text):
        yield no_such(link.output, link.output.text, f"task {code(link.task.text)} has no output", outputs, graph)


@unknown_reference.also
def _in_command(component: Component) -> Iterator[Problem]:
    inputs, outputs = component.inputs, component.outputs
    for entry in filter(None, component.placeholders):
        if entry.name in INPUT_PLACEHOLDERS and entry.string is not None and inputs.lacks(entry.text):
            yield no_such(entry, entry.text, "the component has no input", inputs, component)
        if entry.name in OUTPUT_PLACEHOLDERS and outputs.lacks(entry.text):
            yield no_such(entry, entry.text, "the component has no output", outputs, component)
    for entry in component.container["fileOutputs"].entries:
        if outputs.lacks(entry.name):
            yield no_such(entry.key, entry.name, "the component has no output", outputs, component)


@unknown_reference.also
def _in_compiled_command(component: PipelineComponent) -> Iterator[Problem]:
    container = component.executor["container"]
    for word in (*container["command"], *container["args"]):
        if not (found := re.fullmatch(_PORT_IN_COMMAND, word.text)):
            continue
        side, name = found["side"], found["name"]
        ports = component.inputs if side == "input" else component.outputs
        if ports.lacks(name) and not name.startswith(_CHANNEL):
            yield no_such(word, name, f"the component has no {side}", ports, component)


@unknown_reference.also
def _to_executor(component: PipelineComponent) -> Iterator[Problem]:
    label = component.label
    if label and component.executor.absent:
        yield no_such(label, label.text, "there is no executor", component.pipeline.executors.fields, component)
    if label.absent and component.node["dag"].absent:
        yield Problem(component.node, "the component has neither a `dag` nor an `executorLabel`", "compile it again")


@unknown_reference.also
def _to_component(task: PipelineTask) -> Iterator[Problem]:
    name, components = task.reference, task.pipeline.components
    if name.absent:
        yield Problem(name, "the task names no component", "compile the pipeline again")
    if name and components[name.text].absent:
        yield no_such(name, name.text, "there is no component", components.fields, task)


@unknown_reference.also
def _in_condition_or_loop(task: PipelineTask) -> Iterator[Problem]:
    if not task.lists_every_argument:
        return
    condition = task.node.get("triggerPolicy", "condition")
    uses = [(condition, name) for name in re.findall(_INPUT_IN_CONDITION, condition.text)]
    if items := task.node.get("parameterIterator", "items", "inputParameter"):
        uses.append((items, items.text))
    given = {link.name: link for link in task.arguments}
    for place, name in uses:
        if name not in given:
            yield no_such(place, name, "the task is given no input", given, task)


@unknown_reference.also
def _from_platform(platform: Platform) -> Iterator[Problem]:
    pipeline = platform.pipeline
    if not pipeline or not pipeline.executors:
        return
    for entry in platform.executors.entries:
        if pipeline.executors[entry.name].absent:
            message = f"there is no executor {code(entry.name)}, so these Kubernetes settings are ignored"
            yield Problem(entry.key, message, "compile the pipeline again")
    yield from _outputs_in_platform(platform, pipeline)


def _outputs_in_platform(platform: Platform, pipeline: Pipeline) -> Iterator[Problem]:
    # Several tasks can share an executor, so a task of that name in any graph will do.
    tasks = _tasks_by_name(pipeline)
    for source in platform.executors.walk():
        name, output = source["producerTask"], source["outputParameterKey"]
        if source.name != "taskOutputParameter" or not name.text:
            continue
        if name.text not in tasks:
            yield no_such(name, name.text, "there is no task", tasks, platform)
        elif output and all(_lacks_output(task, output.text) for task in tasks[name.text]):
            yield no_such(output, output.text, f"task {code(name.text)} has no output", (), platform)


def _lacks_output(task: PipelineTask, name: str) -> bool:
    return task.outputs is not None and task.outputs.lacks(name)


def _tasks_by_name(pipeline: Pipeline) -> dict[str, list[PipelineTask]]:
    tasks: dict[str, list[PipelineTask]] = {}
    for component in pipeline.reachable:
        for task in component.tasks:
            tasks.setdefault(task.node.name, []).append(task)
    return tasks
