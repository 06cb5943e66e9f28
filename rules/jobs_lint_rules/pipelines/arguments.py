"""The values that a task gives to its component."""

from collections.abc import Iterator

from jobs_lint.kinds.pipelines.components import ComponentTask
from jobs_lint.kinds.pipelines.graphs import GraphTask
from jobs_lint.rule import COMPONENTS, Problem, Severity, code, listing
from jobs_lint_rules.groups import PIPELINES
from jobs_lint_rules.pipelines._names import no_such


@PIPELINES.rule(Severity.ERROR)
def missing_argument(task: GraphTask) -> Iterator[Problem]:
    """A task gives no value for a required input.

    An input is required if it has no default and is not optional. kfp 1.8 lets this pass when no placeholder
    uses the input; that is a warning.
    """
    if not task.inputs or not task.lists_every_argument:
        return
    given = {link.name for link in task.arguments}
    lacking = [name for name, port in task.inputs.items() if port.required and name not in given]
    if not lacking:
        return
    noun = "inputs" if len(lacking) > 1 else "input"
    message = f"no value is given for the required {noun} {listing(lacking, 'and')}"
    related = {task.inputs[lacking[0]].node: "declared here"}
    if not isinstance(task, ComponentTask):
        yield Problem(task.node["inputs"], message, "pass it in the component's Python call", related)
        return
    if any(map(task.inputs.lacks, given)):  # that argument is probably the missing one, misspelt
        return
    compiles = task.runtime == "kfp1" and not any(map(task.reads_input, lacking))
    severity = Severity.WARNING if compiles else None
    yield Problem(task.node["arguments"], message, "add it under `arguments`", related, severity)


@PIPELINES.rule(Severity.ERROR)
def unknown_argument(task: ComponentTask) -> Iterator[Problem]:
    """A task gives a value for an input that its component does not have.

    kfp 1.8 fails with a KeyError for a container, and drops the value for a graph. In a compiled pipeline such
    inputs are normal.
    """
    if task.inputs is None:
        return
    for link in task.arguments:
        if task.inputs.lacks(link.name):
            yield no_such(link.node.key, link.name, "the component has no input", task.inputs, task)


@PIPELINES.rule(Severity.WARNING)
def forwarded_optional_input(task: ComponentTask) -> Iterator[Problem]:
    """A graph passes on an optional input that has no default.

    When the caller leaves it out, kfp 1.8 fails with a KeyError, even if the task's own input is optional.
    """
    if task.runtime != "kfp1":
        return
    for name in filter(None, (link.graph_input for link in task.arguments)):
        port = task.graph.inputs.get(name.text)
        if port and not port.required and port.default.absent:
            message = f"compiling fails whenever the optional input {code(name.text)} is left out"
            yield Problem(name, message, "give the input a default", {port.node: "declared here"}, target=COMPONENTS)
