"""Rules, their groups, and the catalogue that holds them."""

from collections.abc import Callable, Iterable
from typing import Any, NamedTuple, NewType, TypeVar, get_args

from jobs_lint.problems import Problem, Severity

Check = Callable[..., Iterable[Problem]]
C = TypeVar("C", bound=Check)

Quantity = NewType("Quantity", str)  # the type of a setting such as `1Gi`


class Setting(NamedTuple):
    type: Any  # `bool`, `int`, `str`, `Quantity` or `Sequence[str]`
    default: object


class Rule:
    def __init__(
        self, name: str, group: "Group", severity: Severity, doc: str, supersedes: tuple[str, ...] = ()
    ) -> None:
        self.name, self.severity, self.doc, self.supersedes = name, severity, doc, supersedes
        self.group, self.on_by_default = group.name, group.on_by_default
        self.checks: list[tuple[tuple[type, ...], Check]] = []  # the views that each function visits
        self.settings: dict[str, Setting] = {}

    @property
    def summary(self) -> str:
        return self.doc.strip().split("\n", 1)[0]

    def also(self, check: C) -> C:
        """Add a function that looks for the same fault in another view."""
        if self.checks and check.__module__ != self.checks[0][1].__module__:
            raise ValueError(f"{check.__name__} must stand in the same module as the rest of {self.name}")
        hints = check.__annotations__
        visited = next(iter(hints.values()))
        self.checks.append((get_args(visited) or (visited,), check))
        for name, default in (check.__kwdefaults__ or {}).items():
            self.settings[name.replace("_", "-")] = Setting(hints[name], default)
        return check


class Group:
    def __init__(self, name: str, catalogue: "Catalogue", *, on_by_default: bool) -> None:
        self.name, self.on_by_default = name, on_by_default
        self.rules: list[Rule] = []
        self._catalogue = catalogue

    def rule(
        self, severity: Severity, *, supersedes: tuple[str, ...] = (), opt_in: bool = False
    ) -> Callable[[Check], Rule]:
        """Make a function a rule of this group.

        Its name is the rule's name, and its docstring the manual page. The type of its first parameter says what
        it visits. Keyword-only parameters are settings from the config file. A finding hides those of the rules
        it `supersedes` at the same place. An `opt_in` rule is off until it or its group is selected.
        """

        def make(check: Check) -> Rule:
            rule = Rule(check.__name__.replace("_", "-"), self, severity, check.__doc__ or "", supersedes)
            rule.on_by_default = self.on_by_default and not opt_in
            rule.also(check)
            self._catalogue.claim(rule.name)
            self.rules.append(rule)
            return rule

        return make


class Catalogue:
    def __init__(self) -> None:
        self.groups: list[Group] = []
        self._names = {"all"}

    def group(self, name: str, *, on_by_default: bool = True) -> Group:
        self.claim(name)
        self.groups.append(Group(name, self, on_by_default=on_by_default))
        return self.groups[-1]

    def claim(self, name: str) -> None:
        """Rules and groups are selected by the same options, so they share one set of names."""
        if name in self._names:
            raise ValueError(f"there is already a rule or group called {name}")
        self._names.add(name)

    def rules(self) -> tuple[Rule, ...]:
        """By group, and then by name."""
        return tuple(rule for group in self.groups for rule in sorted(group.rules, key=lambda rule: rule.name))
