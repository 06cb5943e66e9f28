"""One module for each output format, each with a `render(result, rules)` function."""

from collections.abc import Sequence
from importlib import import_module

from jobs_lint.catalogue import Rule
from jobs_lint.results import Result

FORMATS = ("text", "concise", "json", "sarif", "github", "gitlab", "junit")


def render(name: str, result: Result, rules: Sequence[Rule]) -> str:
    """`text` and `concise` come with colour codes, which the caller strips unless it wants them."""
    report: str = import_module(f"{__name__}.{name}").render(result, rules)
    return report
