"""Assignments, and the commands such as `export` that make them."""

import re

from jobs_lint.launch.shell.builtins import NAME
from jobs_lint.launch.shell.expansion import Expander
from jobs_lint.launch.shell.fields import MOST_FIELDS
from jobs_lint.launch.shell.frames import Frame, Hidden
from jobs_lint.launch.shell.state import Array, State, Variable
from jobs_lint.launch.shell.tree import Assignment, Declaration
from jobs_lint.launch.values import UNKNOWN

_HARMLESS_FLAGS = r"-[xra]+"


def assigned_value(assignment: Assignment, expander: Expander, state: State) -> Variable:
    if assignment.value is None:
        return UNKNOWN
    if isinstance(assignment.value, list):
        elements = expander.fields(assignment.value)
        return _extended(assignment.name, elements, state) if assignment.appends else elements
    value, old = expander.string(assignment.value), state.get(assignment.name)
    if isinstance(old, list):  # it sets the first element
        return UNKNOWN
    if assignment.appends and old is not None:
        return expander.joined([old, value])
    return value


def _extended(name: str, elements: Array, state: State) -> Variable:
    old = state.get(name)
    # The environment holds no arrays, so one that the script has not begun is empty.
    if old is None or (name not in state.variables and not state.is_open):
        return elements
    return [*old, *elements] if isinstance(old, list) and len(old) < MOST_FIELDS else UNKNOWN


def declare(declaration: Declaration, frame: Frame, state: State) -> None:
    """All its words are expanded before any is assigned."""
    values, bare, flags = _expanded(declaration, frame, state)
    names = [*values, *bare]
    if frame.scopes and declaration.keyword in ("local", "declare", "typeset"):
        _hide(names, frame.scopes[-1], state)
        values = dict.fromkeys(bare, UNKNOWN) | values
    if not all(re.fullmatch(_HARMLESS_FLAGS, flag) for flag in flags):  # such as `-i`, which computes
        state.untracked |= set(names)
        values = dict.fromkeys(names, UNKNOWN)
    for name, value in values.items():
        state.assign(name, value)
    if declaration.keyword == "export" or any("x" in flag for flag in flags):
        state.exported.update(dict.fromkeys(names, True))


def _expanded(declaration: Declaration, frame: Frame, state: State) -> tuple[dict[str, Variable], list[str], list[str]]:
    """The variables that are given a value, those that are only named, and the flags."""
    expander = Expander(frame, state)
    values: dict[str, Variable] = {}
    bare, flags = [], []
    for item in declaration.items:
        if isinstance(item, Assignment):
            is_plain = not item.appends or (declaration.keyword == "export" and item.name not in values)
            has_braces = isinstance(item.value, tuple) and expander.has_braces(item.value)
            value = assigned_value(item, expander, state)
            values[item.name] = value if is_plain and not has_braces else UNKNOWN
            continue
        for word in expander.fields([item]):
            if word.outline.startswith(("-", "+")):
                flags.append(word.outline)
            elif not (found := re.match(rf"({NAME})(=|$)", word.outline)) or word.may_split:
                state.forget_everything()  # as in `export $(cat .env)`
            elif found[2]:
                values[found[1]] = word.slice(found.end())
            else:
                bare.append(found[1])
    return values, bare, flags


def _hide(names: list[str], scope: dict[str, Hidden], state: State) -> None:
    for name in names:
        # On another path the variable may stay global, and be changed.
        hidden = Hidden(state.get(name), state.exported.get(name)) if state.is_certain else Hidden(UNKNOWN, False)
        scope.setdefault(name, hidden)


def restore(scope: dict[str, Hidden], state: State) -> None:
    for name, hidden in scope.items():
        state.variables[name] = hidden.value
        if hidden.is_exported is None:
            state.exported.pop(name, None)
        else:
            state.exported[name] = hidden.is_exported
