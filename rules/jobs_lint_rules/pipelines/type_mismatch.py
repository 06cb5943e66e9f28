"""Values that do not fit the input that they are given to."""

import re
from collections.abc import Iterator

from jobs_lint.kinds.pipelines.compiled import PipelineTask
from jobs_lint.kinds.pipelines.components import TRUTH_WORDS, Component, ComponentTask, is_parameter_type
from jobs_lint.kinds.pipelines.graphs import Link, Port
from jobs_lint.rule import COMPONENTS, Node, Problem, SetValue, Severity, code, safe_fix
from jobs_lint_rules.groups import PIPELINES

# What kfp 1.8 can write out for each type name, besides a string.
_SERIALIZES: dict[str, tuple[type, ...]] = {
    **dict.fromkeys(("Integer", "int"), (int, bool)),
    **dict.fromkeys(("Float", "float"), (int, float, bool)),
    **dict.fromkeys(("Boolean", "Bool", "bool"), (bool,)),
    **dict.fromkeys(
        ("JsonObject", "JsonArray", "Json", "List", "list", "Dict", "Dictionary", "dict"), (int, float, bool)
    ),
    "Base64Pickle": (int, float, bool),
}
_TEXT_FORMS = {
    **dict.fromkeys(("Integer", "int"), r"\s*[-+]?\d[\d_]*\s*"),
    **dict.fromkeys(("Float", "float"), r"(?i)\s*[-+]?((\d[\d_]*(\.\d*)?|\.\d+)(e[-+]?\d+)?|inf|infinity|nan)\s*"),
    **dict.fromkeys(("Boolean", "Bool", "bool"), "(?i)" + "|".join(TRUTH_WORDS)),
}
# The kinds of value that the v2 backend tells apart.
_VALUE_KINDS = {
    "STRING": str,
    "NUMBER_INTEGER": float,
    "NUMBER_DOUBLE": float,
    "BOOLEAN": bool,
    "LIST": list,
    "STRUCT": dict,
}


@PIPELINES.rule(Severity.ERROR)
def type_mismatch(task: ComponentTask) -> Iterator[Problem]:
    """A value does not fit the type of the input that it is given to.

    kfp 1.8 compares type names exactly, so `str` is not `String`; a missing type matches anything. It also
    fails on an unquoted number for a text input. A string that cannot be of the input's type compiles, and is a
    warning. Tangle checks no types. The v2 backend finds a mismatch in the middle of a run.
    """
    if task.runtime != "kfp1" or not task.inputs:
        return
    for link in task.arguments:
        port, source = task.inputs.get(link.name), task.graph.source_port(link)
        if (
            port
            and source
            and link.output
            and task.component
            and not task.subgraph
            and not _fits(source.type, port.type)
        ):
            message = f"input {code(link.name)} takes {_shown(port.type)}, but this output is {_shown(source.type)}"
            related = {source.type: "the output's type", port.type: "the input's type"}
            yield Problem(link.output, message, "make the types equal, or leave one out", related)
        elif port and link.node.value is not None:
            yield from _constant(link.node, port, task.component, is_certain=False)
    given = {link.name for link in task.arguments}
    for name, port in task.inputs.items():
        if port.default and name not in given and task.lists_every_argument:
            yield from _constant(port.default, port, task.component, is_certain=True)


@type_mismatch.also
def _top_level_defaults(component: Component) -> Iterator[Problem]:
    if component.runtime == "kfp1" and not component.is_nested:
        for port in (port for port in component.inputs.values() if port.default):
            yield from _constant(port.default, port, component, is_certain=True)


def _shown(type_node: Node) -> str:
    return code(type_node.text or type_node.data())


def _fits(given: Node, wanted: Node) -> bool:
    if not (given.data() and wanted.data()) or any(node.open for one in (given, wanted) for node in one.walk()):
        return True
    if "artifact" in (given.text.lower(), wanted.text.lower()) and not any(map(is_parameter_type, (given, wanted))):
        return True
    (name, traits), (other_name, other_traits) = (
        next(((e.name, e) for e in t.entries), (t.text, t)) for t in (given, wanted)
    )
    return name == other_name and all(other_traits[entry.name].data() == entry.data() for entry in traits.entries)


def _constant(value: Node, port: Port, component: Component | None, *, is_certain: bool) -> Iterator[Problem]:
    name, kind = port.node.text, port.type.text
    if not (kind and component):
        return
    if value.string is None:
        if component.uses(name, "inputValue") and type(value.value) not in _SERIALIZES.get(kind, ()):
            message = f"kfp 1.8 cannot pass the unquoted {code(value.text)} as {code(kind)}"
            fix = safe_fix(SetValue(value, value.text)) if kind not in _TEXT_FORMS else None
            yield Problem(
                value, message, f'quote it: "{value.text}"', {port.type: "the type"}, fix=fix, target=COMPONENTS
            )
    elif kind in _TEXT_FORMS and value.text and not re.fullmatch(_TEXT_FORMS[kind], value.text[:400]):
        severity = None if is_certain and component.is_nested else Severity.WARNING
        message = f"{code(value.text)} is not of type {code(kind)}"
        yield Problem(value, message, "correct the value or the type", {port.type: "the type"}, severity)


@type_mismatch.also
def _in_compiled_pipeline(task: PipelineTask) -> Iterator[Problem]:
    # The inputs of loops and conditions are typed after their sources, not their uses.
    for link in task.arguments if task.inputs and not task.subgraph else ():
        port = task.inputs.get(link.name) if task.inputs else None
        wanted = _VALUE_KINDS.get(port.type.text) if port and not link.converts else None
        given, place = _given_kind(task, link)
        if port and wanted and given and _VALUE_KINDS[given] is not wanted:
            message = f"input {code(link.name)} takes {port.type.text}, and is given {given}"
            advice = "change the argument, or the type annotation of the `@dsl.component` function"
            yield Problem(place, message, advice, {port.type: "the input's type"})


def _given_kind(task: PipelineTask, link: Link) -> tuple[str, Node]:
    constant = link.node.get("runtimeValue", "constant")
    # A string constant may be JSON, or a placeholder, that the backend converts.
    if constant and constant.string is None:
        kind = float if type(constant.value) is int else type(constant.data())
        return next((name for name, python in reversed(_VALUE_KINDS.items()) if python is kind), ""), constant
    producer = task.graph.tasks.get(link.task.text) if link.task else None
    is_exact = (producer and not producer.subgraph) or (link.graph_input and "-loop-item" not in link.graph_input.text)
    source = task.graph.source_port(link) if is_exact else None
    return (
        source.type.text if source and source.type.text in _VALUE_KINDS else "",
        link.output or link.graph_input or link.node,
    )
