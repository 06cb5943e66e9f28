"""The parameters that an Experiment searches."""

from collections.abc import Iterator

from jobs_lint.kinds.katib.experiments import Experiment
from jobs_lint.rule import Node, Problem, Severity, code, listing
from jobs_lint_rules._tables import Table, is_empty, one_of, repeats, required
from jobs_lint_rules.groups import KATIB

_RANGES, _LISTS = ("int", "double"), ("categorical", "discrete")
_PARAMETER = Table(
    "katib/Parameter",
    {
        "name|parameterType": required,
        "parameterType": one_of(*_RANGES, *_LISTS, "unknown"),
        "feasibleSpace.distribution": one_of("uniform", "logUniform", "normal", "logNormal", "unknown"),
    },
)


@KATIB.rule(Severity.ERROR)
def katib_invalid_parameter(experiment: Experiment) -> Iterator[Problem]:
    """A search parameter's feasible space does not fit its type.

    An `int` or a `double` has a `min` and a `max`, and a `categorical` or a `discrete` has a `list`. Katib's webhook
    refuses a mixture. It lets through an empty list, bounds that are crossed or are no numbers of that type, and a
    repeated name. These are warnings, since it is the algorithm that then fails.
    """
    for parameter in experiment.parameters:
        yield from _PARAMETER.problems(parameter)
        if problem := _space_problem(parameter["parameterType"], parameter["feasibleSpace"]):
            yield problem
    for name, first in repeats(parameter["name"] for parameter in experiment.parameters):
        message = f"parameter {code(name.text)} is given twice, and a trial gets only one value"
        yield Problem(name, message, "rename or remove one", {first: "first given here"}, Severity.WARNING)


def _space_problem(kind: Node, space: Node) -> Problem | None:
    if kind.text in _RANGES:
        return _range_problem(kind, space) or _bounds_problem(kind, space)
    return _list_problem(kind, space) if kind.text in _LISTS else None


def _range_problem(kind: Node, space: Node) -> Problem | None:
    if space["list"].items:
        message = f"a parameter of type {code(kind.text)} cannot have a `list`"
        return Problem(space["list"], message, "use `min` and `max`, or the type `discrete`", {kind: "its type"})
    if missing := [name for name in ("min", "max") if is_empty(space[name])]:
        message = f"this {code(kind.text)} parameter has no {listing(missing)}"
        return Problem(space[missing[0]], message, f"add {listing(missing, 'and')} under `feasibleSpace`")
    return None


def _bounds_problem(kind: Node, space: Node) -> Problem | None:
    least, most = space["min"], space["max"]
    for bound in (least, most, space["step"]):
        if bound.text and _number(bound, kind) is None:
            noun = "a whole number" if kind.text == "int" else "a number"
            message = f"{bound.name} {code(bound.text)} is not {noun}, so the algorithm cannot read it"
            return Problem(bound, message, f"write {noun}, or change the type", {kind: "its type"}, Severity.WARNING)
    low, high = _number(least, kind), _number(most, kind)
    if low is not None and high is not None and low > high:
        message = f"min {least.text} is above max {most.text}, so there is no value to try"
        return Problem(least, message, "swap them", {most: "the maximum"}, Severity.WARNING)
    return None


def _number(bound: Node, kind: Node) -> float | None:
    try:
        return int(bound.text) if kind.text == "int" else float(bound.text)
    except ValueError:
        return None


def _list_problem(kind: Node, space: Node) -> Problem | None:
    if bound := next((space[name] for name in ("min", "max", "step") if space[name].text), None):
        message = f"a parameter of type {code(kind.text)} cannot have a {code(bound.name)}"
        return Problem(bound.key, message, "give only a `list`, or use the type `int` or `double`", {kind: "its type"})
    if is_empty(space["list"]):
        message = f"this {code(kind.text)} parameter has no values to try"
        return Problem(space["list"], message, "add them under `feasibleSpace.list`", severity=Severity.WARNING)
    return None
