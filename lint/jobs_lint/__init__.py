"""A static linter for Kubeflow training jobs and pipeline definitions. Only the names below are public."""

from importlib import import_module
from typing import TYPE_CHECKING

from jobs_lint.errors import JobsLintError
from jobs_lint.results import Checked, Finding, Related, Result, Skipped, Suppressed
from jobs_lint.version import __version__

if TYPE_CHECKING:
    from jobs_lint.api import lint_paths, lint_text

__all__ = [
    "Checked",
    "Finding",
    "JobsLintError",
    "Related",
    "Result",
    "Skipped",
    "Suppressed",
    "__version__",
    "lint_paths",
    "lint_text",
]


def __getattr__(name: str) -> object:
    # The API imports the rules and the rules import this package, so it is loaded on first use.
    if name in ("lint_paths", "lint_text"):
        return getattr(import_module("jobs_lint.api"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
