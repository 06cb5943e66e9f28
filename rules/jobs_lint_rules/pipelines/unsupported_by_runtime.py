"""Valid files that the target runtime cannot run."""

import re
from collections.abc import Iterator

from jobs_lint.kinds.pipelines.compiled import Pipeline, PipelineTask, Platform
from jobs_lint.kinds.pipelines.components import TRUTH_WORDS, Component, ComponentFile, ComponentTask, is_parameter_type
from jobs_lint.rule import BACKEND, COMPONENTS, Node, Problem, Severity, code
from jobs_lint_rules.groups import PIPELINES

_UI_OUTPUTS = ("mlpipeline-metrics", "mlpipeline-ui-metadata")
_PREDICATES = ("==", "!=", ">", ">=", "<", "<=", "and", "or", "not")
_NOT_IN_TANGLE = ("inputUri", "outputUri", "inputMetadata", "inputOutputPortName", "executorInput", "outputMetadata")

Refusal = tuple[Node, str, str]


@PIPELINES.rule(Severity.ERROR, supersedes=("unknown-field",))
def unsupported_by_runtime(component: Component) -> Iterator[Problem]:
    """The file is valid, but the target runtime cannot run it.

    kfp 2 does not load graph components. kfp 1.8 crashes on a task with no `arguments`, a graph with no
    `outputValues`, and a condition on an input's value. Tangle takes no predicates, and no condition on a
    graph. A v2 backend refuses a pipeline with a field newer than itself, and silently skips a platform
    document with one.
    """
    check = {"kfp1": _kfp1_component, "kfp2": _kfp2_component, "tangle": _tangle_component}[component.runtime]
    return (Problem(*refusal, target=COMPONENTS) for refusal in check(component))


def _kfp1_component(component: Component) -> Iterator[Refusal]:
    if component.graph and component.graph.node["outputValues"].absent:
        yield component.graph.node, "kfp 1.8 crashes on a graph with no `outputValues`", "add `outputValues: {}`"
    for condition in (entry for entry in component.placeholders if entry.name == "cond"):
        port = component.inputs.get(condition["inputValue"].text)
        if port and (port.required or port.default):
            yield condition["inputValue"], "kfp 1.8 crashes on a condition that is an input's value", "use `isPresent`"
        elif condition.string is not None and condition.text.lower() not in TRUTH_WORDS:
            yield (
                condition,
                f"{code(condition.text)} is neither true nor false",
                "write `true`, `false` or `{isPresent: …}`",
            )
    for name, port in component.inputs.items():
        if not re.search("[A-Za-z0-9]", name):
            yield port.node, f"kfp 1.8 cannot make a Python name from {code(name)}", "use a letter or a digit in it"
    for name, port in component.outputs.items():
        if component.is_nested and component.container and re.sub(r"[^a-z0-9]+", "-", name.lower()) in _UI_OUTPUTS:
            yield port.node, f"kfp 1.8 crashes on output {code(name)} inside a graph", "call the component from Python"


def _kfp2_component(component: Component) -> Iterator[Refusal]:
    if graph := component.node.get("implementation", "graph"):
        yield graph, "kfp 2 cannot load a graph component", "rewrite it as a `@dsl.pipeline` function"
    for entry in component.placeholders:
        port = component.inputs.get(entry.text)
        if entry.name == "outputMetadata":
            yield entry.key, "kfp 2 has no `outputMetadata` placeholder", "use `executorInput`"
        elif entry.name == "cond" and entry and "isPresent" not in entry.fields:
            yield entry, "kfp 2 takes only `isPresent` as a condition", "decide inside the program"
        elif entry.name == "concat" and any(item.get("if", side).items for item in entry for side in ("then", "else")):
            yield entry, "kfp 2 cannot load an `if` with lists inside `concat`", "give each branch one value"
        elif (
            port
            and not port.type.unknown
            and entry.name == ("inputPath" if is_parameter_type(port.type) else "inputValue")
        ):
            sort, other = ("a parameter", "inputValue") if entry.name == "inputPath" else ("an artifact", "inputPath")
            yield (
                entry,
                f"to kfp 2 input {code(entry.text)} is {sort}, which has no {entry.name}",
                f"use {code(other)}, or change its type",
            )


def _tangle_component(component: Component) -> Iterator[Refusal]:
    for entry in (entry for entry in component.placeholders if entry.name in _NOT_IN_TANGLE):
        yield entry.key, f"Tangle has no {code(entry.name)} placeholder", "pass the data by path"
    for link in component.graph.results if component.graph else ():
        if link.node and not link.node.open and "taskOutput" not in link.node.fields:
            yield link.node, "Tangle takes a graph's output only from a task", "use `taskOutput`"


@unsupported_by_runtime.also
def _task(task: ComponentTask) -> Iterator[Problem]:
    check = _tangle_task if task.runtime == "tangle" else _kfp1_task
    return (Problem(*refusal, target=COMPONENTS) for refusal in check(task))


def _kfp1_task(task: ComponentTask) -> Iterator[Refusal]:
    reference = task.reference
    if task.node["arguments"].absent and task.node.name not in ("", "rootTask"):
        yield task.node, "kfp 1.8 crashes on a task with no `arguments`", "add `arguments: {}`"
    if reference and reference["spec"].absent and reference["url"].absent:
        if reference["name"].absent or (reference["digest"] and reference["tag"]):
            yield reference, "kfp 1.8 cannot find a component from this reference", "give a `url`, or the `spec` itself"
    elif reference["spec"].absent and reference["url"].text and "://" not in reference["url"].text:
        yield reference["url"], "kfp 1.8 cannot load a component from a file path", "give a URL, or the `spec` itself"


def _tangle_task(task: ComponentTask) -> Iterator[Refusal]:
    enabled = task.node["isEnabled"]
    if not enabled.fields.keys().isdisjoint(_PREDICATES):
        yield enabled.key, "Tangle refuses a predicate as a condition", "compute it in a task, and refer to that output"
    elif enabled and task.subgraph:
        yield enabled.key, "Tangle refuses a condition on a task that is a graph", "put it on the leaf tasks"


@unsupported_by_runtime.also
def _wrapped_task(file: ComponentFile) -> Iterator[Problem]:
    if file.kind != "ComponentSpec" and file.runtime == "kfp2":
        yield Problem(
            file.root_task["componentRef"], f"kfp 2 cannot load a {file.kind}", "write a `@dsl.pipeline` function"
        )


@unsupported_by_runtime.also
def _newer_than_backend(document: Pipeline | Platform) -> Iterator[Problem]:
    outcome = "refuses the upload" if isinstance(document, Pipeline) else "skips this whole document"
    for unknown in (one for one in document.schema_problems.unknown_fields if one.target == BACKEND):
        name = unknown.node.name
        message = f"{document.targets.label(BACKEND)} does not know {code(name)}, and {outcome}"
        yield Problem(
            unknown.node, message, "upgrade the backend, or drop the Python option that writes it", target=BACKEND
        )


@unsupported_by_runtime.also
def _pipeline(pipeline: Pipeline) -> Iterator[Problem]:
    if pipeline.wrapper == "PipelineJob":  # written for Vertex AI, which takes more
        return
    version, name = pipeline.node["schemaVersion"], pipeline.name
    if not version.unknown and version.text != "2.1.0":
        yield Problem(version, "the backend takes only schemaVersion 2.1.0", "compile the pipeline with kfp 2")
    if name.absent or pipeline.node["root"].absent:
        lacking = name if name.absent else pipeline.node["root"]
        yield Problem(lacking, "the backend needs a pipeline to have a name and a root", "compile the pipeline again")
    elif name and pipeline.wrapper and not re.fullmatch(r"[a-z0-9][a-z0-9-]{0,127}", name.text):
        yield Problem(
            name, f"{code(name.text)} is not a valid pipeline name", "use lower case in `@dsl.pipeline(name=…)`"
        )


@unsupported_by_runtime.also
def _pipeline_task(task: PipelineTask) -> Iterator[Problem]:
    if task.pipeline.wrapper == "PipelineJob" or not task.component:
        return
    executor = task.component.executor
    for feature in filter(None, (task.node["artifactIterator"], executor["resolver"], executor["customJob"])):
        advice = (
            "loop over parameters in `dsl.ParallelFor`" if feature.name == "artifactIterator" else "use a container"
        )
        yield Problem(feature, f"the open-source backend does not run {code(feature.name)}", advice)
    if task.is_importer and (condition := task.node.get("triggerPolicy", "condition")).text:
        yield Problem(condition, "the backend refuses a condition on an importer", "put `dsl.importer` inside `dsl.If`")
    if task.node.get("taskInfo", "name").absent:
        yield Problem(
            task.node["taskInfo"], "the task has no name, so it fails in mid-run", "compile the pipeline again"
        )
