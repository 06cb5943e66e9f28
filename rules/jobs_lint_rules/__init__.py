"""The built-in rules: a package for each group."""

import pkgutil
from functools import cache
from importlib import import_module

from jobs_lint.rule import Rule
from jobs_lint_rules.groups import CATALOGUE


@cache
def all_rules() -> tuple[Rule, ...]:
    """Every rule in every module. There is no list to add a new rule to."""
    for module in pkgutil.walk_packages(__path__, f"{__name__}."):
        import_module(module.name)
    return CATALOGUE.rules()
