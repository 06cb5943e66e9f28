"""What one shell knows at one point of a script."""

from collections.abc import Iterable, Sequence
from copy import copy

from jobs_lint.launch.programs import Status
from jobs_lint.launch.values import UNKNOWN, Environment, Note, Value

Array = list[Value]
Variable = Value | Array | None  # None once it is certainly unset


class State:
    def __init__(self, environment: Environment, arguments: Array, folder: str | None) -> None:
        self.variables: dict[str, Variable] = dict(environment.variables)
        self.exported = set(environment.variables)
        self.is_open = environment.is_open  # anything may have set the variables that are not listed
        self.arguments: Array | None = arguments  # from `$1` on; None if unknown
        self.folder = folder
        self.options: dict[str, bool | None] = {}  # by their long names; None if unknown
        self.status = Status()
        self.has_ended = False  # by `exit`, `return` or `break`, so nothing more runs on this path

    def copy(self) -> "State":
        other = copy(self)
        other.variables, other.exported, other.options = dict(self.variables), set(self.exported), dict(self.options)
        return other

    def become(self, alternatives: "Sequence[State]") -> None:
        """Take on what all these paths agree on. Those that have ended do not count."""
        living = [state for state in alternatives if not state.has_ended]
        first, *others = living or alternatives[:1]
        self.variables, self.exported, self.is_open = first.variables, first.exported, first.is_open
        self.arguments, self.folder, self.options = first.arguments, first.folder, first.options
        self.status, self.has_ended = first.status, first.has_ended
        for other in others:
            self._keep_what_is_shared(other)

    def assign(self, name: str, value: Variable) -> None:
        self.variables[name] = value
        if self.options.get("allexport"):
            self.exported.add(name)

    def forget(self, names: Iterable[str]) -> None:
        for name in names:
            self.assign(name, UNKNOWN)

    def forget_everything(self) -> None:
        """After code that is not seen, such as a file that is sourced from the image."""
        self.variables, self.is_open, self.folder = dict.fromkeys(self.variables, UNKNOWN), True, None
        self.options = {
            "errexit": self.options.get("errexit") or None,
            "pipefail": self.options.get("pipefail") or None,
        }

    def environment(self) -> Environment:
        """What a program inherits. Arrays are never passed on."""
        values = ((name, self.variables.get(name)) for name in self.exported)
        return Environment({name: value for name, value in values if isinstance(value, Value)}, self.is_open)

    def _keep_what_is_shared(self, other: "State") -> None:
        for name in self.variables.keys() | other.variables.keys():
            in_both = name in self.variables and name in other.variables
            is_exported_alike = (name in self.exported) == (name in other.exported)
            if not (in_both and is_exported_alike and _same(self.variables[name], other.variables[name])):
                self.variables[name] = UNKNOWN
        for name in self.options.keys() | other.options.keys():
            if self.options.get(name, False) != other.options.get(name, False):
                self.options[name] = None
        self.exported |= other.exported
        self.is_open |= other.is_open
        self.arguments = self.arguments if _same(self.arguments, other.arguments) else None
        self.folder = self.folder if self.folder == other.folder else None
        self.status = either([self.status, other.status])


def either(statuses: Sequence[Status]) -> Status:
    """The status after any one of several paths."""
    if any(status.code != statuses[0].code for status in statuses):
        return Status(None)
    return statuses[-1]._replace(is_assumed=any(status.is_assumed for status in statuses))


def _same(first: Variable, second: Variable) -> bool:
    if isinstance(first, list) and isinstance(second, list):
        return len(first) == len(second) and all(map(_same, first, second))
    if isinstance(first, Value) and isinstance(second, Value) and first is not second:
        return first.text is not None and first.text == second.text and not second.noted(Note.ASSUMED)
    return first is second
