"""The rule API: all that a rule imports, besides the views."""

from collections.abc import Callable, Iterable, Mapping
from enum import Enum
from types import MappingProxyType
from typing import Any, NamedTuple, TypeVar, get_args

from jobs_lint.fixes.edits import Fix, Move, Put, Remove, Rename, SetValue, safe_fix, unsafe_fix
from jobs_lint.schemas.walk import Fault, Kind
from jobs_lint.syntax.nodes import Node, written
from jobs_lint.syntax.unknowns import PLACEHOLDER
from jobs_lint.targets import BACKEND, COMPONENTS, KUBERNETES, OPERATOR, TRAINER, dotted
from jobs_lint.wording import closest, code, listing, plural, suggest

__all__ = [
    "BACKEND",
    "COMPONENTS",
    "KUBERNETES",
    "OPERATOR",
    "PLACEHOLDER",
    "TRAINER",
    "Fault",
    "Fix",
    "Kind",
    "Move",
    "Node",
    "Problem",
    "Put",
    "Remove",
    "Rename",
    "Rule",
    "SetValue",
    "Severity",
    "closest",
    "code",
    "dotted",
    "listing",
    "plural",
    "rule",
    "safe_fix",
    "suggest",
    "unsafe_fix",
    "written",
]

OPT_IN_GROUP = "policy"


class Severity(str, Enum):
    ERROR = "error"  # certain, for the target release
    WARNING = "warning"  # very likely trouble


class Problem(NamedTuple):
    node: Node  # the key or value to change
    message: str  # the fault, with its values and its consequence
    help: str  # the change to make
    # The other places that the finding rests on. If a template never renders them together, it is dropped.
    related: Mapping[Node, str] = MappingProxyType({})
    severity: Severity | None = None  # where it differs from the rule's
    fix: Fix | None = None
    target: str = ""  # the target that the finding depends on

    @classmethod
    def of(cls, fault: Fault) -> "Problem":
        related = {fault.first: "first given here"} if fault.first is not None else {}
        return cls(fault.node, fault.message, fault.help, related, fix=fault.fix, target=fault.target)


Check = Callable[..., Iterable[Problem]]
C = TypeVar("C", bound=Check)


class Rule:
    def __init__(self, name: str, group: str, severity: Severity, doc: str, supersedes: tuple[str, ...] = ()) -> None:
        self.name, self.group, self.severity, self.doc, self.supersedes = name, group, severity, doc, supersedes
        self.checks: list[tuple[tuple[type, ...], Check]] = []
        self.settings: dict[str, tuple[Any, object]] = {}  # by name: type and default
        self.on_by_default = group != OPT_IN_GROUP

    @property
    def summary(self) -> str:
        return self.doc.strip().split("\n", 1)[0]

    def also(self, check: C) -> C:
        """Add a function that looks for the same fault in another view."""
        hints = check.__annotations__
        visited = next(iter(hints.values()))
        self.checks.append((get_args(visited) or (visited,), check))
        for name, default in (check.__kwdefaults__ or {}).items():
            self.settings[name.replace("_", "-")] = hints[name], default
        return check


def rule(severity: Severity, *, supersedes: tuple[str, ...] = ()) -> Callable[[Check], Rule]:
    """Make a function a rule.

    Its name is the rule's name, its module or package the group, and its docstring the manual page. The type
    of its first parameter says what it visits. Keyword-only parameters are settings from the config file.
    A finding hides those of the rules it `supersedes` at the same place.
    """

    def make(check: Check) -> Rule:
        group = check.__module__.split(".")[1]
        made = Rule(check.__name__.replace("_", "-"), group, severity, check.__doc__ or "", supersedes)
        made.also(check)
        return made

    return make
