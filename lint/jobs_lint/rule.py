"""The rule API: all that a rule imports, besides the views."""

from jobs_lint.catalogue import Catalogue, Quantity, Rule
from jobs_lint.fixes.edits import Fix, Move, Put, Remove, Rename, SetValue, safe_fix, unsafe_fix
from jobs_lint.problems import Problem, Severity
from jobs_lint.syntax.nodes import Cause, Node, written
from jobs_lint.syntax.unknowns import PLACEHOLDER
from jobs_lint.targets import BACKEND, COMPONENTS, KUBERAY, KUBERNETES, OPERATOR, TRAINER, VOLCANO, dotted
from jobs_lint.wording import closest, code, listing, plural, suggest

__all__ = [
    "BACKEND",
    "COMPONENTS",
    "KUBERAY",
    "KUBERNETES",
    "OPERATOR",
    "PLACEHOLDER",
    "TRAINER",
    "VOLCANO",
    "Catalogue",
    "Cause",
    "Fix",
    "Move",
    "Node",
    "Problem",
    "Put",
    "Quantity",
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
    "safe_fix",
    "suggest",
    "unsafe_fix",
    "written",
]
