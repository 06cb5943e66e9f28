"""Assignments, and the commands such as `export` that make them."""

import re

from jobs_lint.launch.shell.builtins import NAME
from jobs_lint.launch.shell.expansion import Expander
from jobs_lint.launch.shell.state import State, Variable
from jobs_lint.launch.shell.tree import Assignment, Declaration
from jobs_lint.launch.values import UNKNOWN, Value

_HARMLESS_FLAGS = r"-[xra]+"


def assigned_value(assignment: Assignment, expander: Expander, state: State) -> Variable:
    written = assignment.value
    if written is None:
        return UNKNOWN
    value = expander.fields(written, state) if isinstance(written, list) else expander.string(written, state)
    old = state.variables.get(assignment.name, UNKNOWN)
    if isinstance(value, list):
        if not assignment.appends or old is None:
            return value
        # The environment holds no arrays, so one that the script has not begun is empty.
        is_new = assignment.name not in state.variables and not state.is_open
        return [*old, *value] if isinstance(old, list) else value if is_new else UNKNOWN
    if isinstance(old, list):  # it sets the first element
        return UNKNOWN
    return Value([*old.parts, *value.parts]) if assignment.appends and old is not None else value


def declare(declaration: Declaration, expander: Expander, state: State) -> list[str]:
    """Returns the names that it declares. All its words are expanded before any is assigned."""
    values: dict[str, Variable] = {}
    bare, flags = [], []
    for item in declaration.items:
        if isinstance(item, Assignment):
            values[item.name] = assigned_value(item, expander, state)
            continue
        for word in expander.fields([item], state):
            if word.outline.startswith(("-", "+")):
                flags.append(word.outline)
            elif not (found := re.match(rf"({NAME})(=|$)", word.outline)) or word.may_split:
                state.forget_everything()  # as in `export $(cat .env)`
            elif found[2]:
                values[found[1]] = word.slice(found.end())
            else:
                bare.append(found[1])
    if declaration.keyword == "local":
        values |= dict.fromkeys(bare, UNKNOWN)
    if not all(re.fullmatch(_HARMLESS_FLAGS, flag) for flag in flags):  # such as `-i`, which computes
        values = dict.fromkeys((*values, *bare), UNKNOWN)
    for name, value in values.items():
        state.assign(name, value)
    if declaration.keyword == "export" or any("x" in flag for flag in flags):
        state.exported.update(values, bare)
    return [*values, *bare]
