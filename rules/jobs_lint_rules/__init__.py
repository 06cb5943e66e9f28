"""The built-in rules: one module or package for each group."""

import os
from functools import cache
from importlib import import_module

from jobs_lint.rule import Rule

GROUPS = (
    "yaml",
    "schema",
    "admission",
    "pod",
    "elastic",
    "labels",
    "autoscaling",
    "launch",
    "lifecycle",
    "trainer",
    "katib",
    "flyte",
    "pipelines",
    "policy",
)


@cache
def all_rules() -> tuple[Rule, ...]:
    """Every rule in every module of every group. There is no list to add a new rule to."""
    found: dict[str, Rule] = {}
    for group in GROUPS:
        package = import_module(f"{__name__}.{group}")
        files = sorted(name for folder in getattr(package, "__path__", ()) for name in os.listdir(folder))
        names = [name.removesuffix(".py") for name in files if name.endswith(".py") and name[0] != "_"]
        for module in (package, *(import_module(f"{package.__name__}.{name}") for name in names)):
            found |= {rule.name: rule for rule in vars(module).values() if isinstance(rule, Rule)}
    return tuple(sorted(found.values(), key=lambda rule: (GROUPS.index(rule.group), rule.name)))
