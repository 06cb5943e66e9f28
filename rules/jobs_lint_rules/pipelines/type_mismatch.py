"""Values that do not fit the input that they are given to."""

import re
from collections.abc import Iterator

from jobs_lint.kinds.pipelines.compiled import PipelineComponent, PipelineTask, is_misread
from jobs_lint.kinds.pipelines.components import TRUTH_WORDS, Component, ComponentTask
from jobs_lint.kinds.pipelines.graphs import Link, Port
from jobs_lint.kinds.pipelines.type_names import is_kfp1_parameter, kfp1_name
from jobs_lint.rule import COMPONENTS, Fix, Node, Problem, SetValue, Severity, code, safe_fix, unsafe_fix
from jobs_lint_rules.groups import PIPELINES

_INTEGERS, _FLOATS, _BOOLEANS = ("Integer", "int"), ("Float", "float"), ("Boolean", "Bool", "bool")
_ENCODED = ("JsonObject", "JsonArray", "Json", "List", "list", "Dict", "Dictionary", "dict", "Base64Pickle")
# What kfp 1.8 can write out for each type name, besides a string.
_SERIALIZES: dict[str, tuple[type, ...]] = {
    **dict.fromkeys(_INTEGERS, (int, bool)),
    **dict.fromkeys(_BOOLEANS, (bool,)),
    **dict.fromkeys((*_FLOATS, *_ENCODED), (int, float, bool)),
}
_TEXT_FORMS = {
    **dict.fromkeys(_INTEGERS, r"\s*[-+]?\d[\d_]*\s*"),
    **dict.fromkeys(_FLOATS, r"(?i)\s*[-+]?((\d[\d_]*(\.\d*)?|\.\d+)(e[-+]?\d+)?|inf|infinity|nan)\s*"),
    **dict.fromkeys(_BOOLEANS, "(?i)" + "|".join(TRUTH_WORDS)),
}
_KFP2_TEXT_FORMS = {"double": _TEXT_FORMS["Float"], **{name.lower(): form for name, form in _TEXT_FORMS.items()}}
_CORRECT_IT = "correct the value or the type"
# The v2 backend holds all numbers alike.
_NUMBERS = ("NUMBER_INTEGER", "NUMBER_DOUBLE")
_VALUE_TYPES = ("STRING", *_NUMBERS, "BOOLEAN", "LIST", "STRUCT")
_TYPE_OF_CONSTANT = {
    str: "STRING",
    int: "NUMBER_DOUBLE",
    float: "NUMBER_DOUBLE",
    bool: "BOOLEAN",
    list: "LIST",
    dict: "STRUCT",
}


@PIPELINES.rule(Severity.ERROR)
def type_mismatch(task: ComponentTask) -> Iterator[Problem]:
    """A value does not fit the type of the input that it is given to.

    kfp 1.8 compares type names exactly, so `str` is not `String`; a missing type matches anything. It also
    fails on an unquoted number for a text input. A string that cannot be of the input's type compiles, and is a
    warning. kfp 2 does not load a component with such a default. Tangle checks no types.

    The v2 backend finds a mismatch in the middle of a run. It turns any value into text for a STRING input, so
    a bare `1e-4` or `08` that the SDK wrote for a string arrives as `0.0001` or `8`; that is a warning.
    """
    component = task.component
    if task.runtime != "kfp1" or not component:
        return
    for link in task.arguments:
        if not (port := component.inputs.get(link.name)):
            continue
        if link.node.value is not None:
            yield from _constant(link.node, port, component, Severity.WARNING)
        elif not task.subgraph:
            yield from _output(link, task.graph.source_port(link), port)
    if not task.lists_every_argument:
        return
    given = {link.name for link in task.arguments}
    for name, port in component.inputs.items():
        if name not in given:
            yield from _constant(port.default, port, component, Severity.ERROR)


@type_mismatch.also
def _top_level_defaults(component: Component) -> Iterator[Problem]:
    if component.is_nested:
        return
    for port in component.inputs.values():
        if component.runtime == "kfp1":
            yield from _constant(port.default, port, component, Severity.WARNING)
        elif component.runtime == "kfp2":
            yield from _kfp2_default(port)


def _kfp2_default(port: Port) -> Iterator[Problem]:
    form = _KFP2_TEXT_FORMS.get(port.type.text.lower())
    if form and port.default.string is not None and not re.fullmatch(form, port.default.text):
        message = f"kfp 2 cannot load {code(port.default.text)} as a default of type {code(port.type.text)}"
        yield Problem(port.default, message, _CORRECT_IT, {port.type: "the type"}, target=COMPONENTS)


def _output(link: Link, source: Port | None, port: Port) -> Iterator[Problem]:
    if link.output and source and not _fits(source.type, port.type):
        message = f"input {code(link.name)} takes {_shown(port.type)}, but this output is {_shown(source.type)}"
        related = {source.type: "the output's type", port.type: "the input's type"}
        yield Problem(link.output, message, "make the types equal, or leave one out", related)


def _shown(type_node: Node) -> str:
    return code(type_node.data())


def _fits(given: Node, wanted: Node) -> bool:
    if _matches_anything(given) or _matches_anything(wanted):
        return True
    if "artifact" in (given.text.lower(), wanted.text.lower()):
        return not is_kfp1_parameter(given) and not is_kfp1_parameter(wanted)
    (name, properties), (wanted_name, wanted_properties) = _name_and_properties(given), _name_and_properties(wanted)
    return name == wanted_name and all(wanted_properties[one.name].data() == one.data() for one in properties.entries)


def _matches_anything(type_node: Node) -> bool:
    return not type_node.data() or any(node.open for node in type_node.walk())


def _name_and_properties(type_node: Node) -> tuple[str, Node]:
    """A type is a name, or `{name: properties}`."""
    return next(iter(type_node.fields.items()), (type_node.text, type_node))


def _constant(value: Node, port: Port, component: Component, text_severity: Severity) -> Iterator[Problem]:
    """`text_severity` is that of a string which cannot be of the input's type."""
    if not value.text or port.type.absent or port.type.unknown:
        return
    related = {port.type: "the type"}
    type_name = kfp1_name(port.type)
    fits_as_text = type_name not in _TEXT_FORMS or re.fullmatch(_TEXT_FORMS[type_name], value.text)
    if value.string is not None:
        # A name such as `Integer list` may mean something else to the program.
        if port.type.text == type_name and not fits_as_text:
            message = f"{code(value.text)} is not of type {code(type_name)}"
            yield Problem(value, message, _CORRECT_IT, related, text_severity)
    elif component.uses(port.node.text, "inputValue") and type(value.value) not in _SERIALIZES.get(type_name, ()):
        message = f"kfp 1.8 cannot pass the unquoted {code(value.text)} as {_shown(port.type)}"
        advice = f'quote it: "{value.text}"' if fits_as_text else _CORRECT_IT
        fix = None if type_name in _TEXT_FORMS else _quoting(value, component)
        yield Problem(value, message, advice, related, fix=fix, target=COMPONENTS)


def _quoting(value: Node, component: Component) -> Fix:
    """kfp 2 takes a bare default, and passes `0.10` as `0.1` and `yes` as `True`. Quotes would change that."""
    may_run_on_kfp2 = not component.is_nested and COMPONENTS not in component.targets.chosen
    edit = SetValue(value, value.text)
    return unsafe_fix(edit) if may_run_on_kfp2 and str(value.value) != value.text else safe_fix(edit)


@type_mismatch.also
def _in_compiled_pipeline(task: PipelineTask) -> Iterator[Problem]:
    if not task.inputs:
        return
    for link in task.arguments:
        port = task.inputs.get(link.name)
        if not port or link.converts:
            continue
        constant = link.node.get("runtimeValue", "constant")
        yield from _misread_text(constant, port)
        given = _TYPE_OF_CONSTANT[type(constant.data())] if constant else _source_type(task, link)
        # The inputs of loops and conditions are typed after their sources, not their uses.
        if not task.subgraph and _is_refused(given, port.type.text):
            message = f"input {code(link.name)} takes {port.type.text}, and is given {given}"
            advice = "change the argument, or the type annotation of the `@dsl.component` function"
            yield Problem(link.output or link.graph_input or constant, message, advice, {port.type: "the input's type"})


@type_mismatch.also
def _compiled_defaults(component: PipelineComponent) -> Iterator[Problem]:
    for port in component.inputs.values():
        yield from _misread_text(port.default, port)


def _misread_text(value: Node, port: Port) -> Iterator[Problem]:
    if port.type.text == "STRING" and is_misread(value):
        message = f"the backend reads the bare {code(value.text)} as a number, so the task gets other text"
        advice = f'quote it after each compile: "{value.text}"'
        yield Problem(value, message, advice, {port.type: "the input's type"}, Severity.WARNING)


def _is_refused(given: str, wanted: str) -> bool:
    if wanted == "STRING" or given not in _VALUE_TYPES or wanted not in _VALUE_TYPES:
        return False
    return given != wanted and not (given in _NUMBERS and wanted in _NUMBERS)


def _source_type(task: PipelineTask, link: Link) -> str:
    """Empty where the declared type may not be the value's: for a loop's item, and what a group collects."""
    if link.graph_input and "-loop-item" in link.graph_input.text:
        return ""
    producer = task.graph.tasks.get(link.task.text) if link.task else None
    if producer and producer.subgraph:
        return ""
    source = task.graph.source_port(link)
    return source.type.text if source else ""
