"""Writes the index of the built-in rules from their modules: `python -m scripts.rule_index`."""

import pkgutil
from importlib import import_module

import jobs_lint_rules
from jobs_lint.catalogue import DefinedRule
from jobs_lint.rule_index import index_text
from jobs_lint_rules.groups import CATALOGUE


def defined_rules() -> tuple[DefinedRule, ...]:
    """Every rule in every module."""
    for module in pkgutil.walk_packages(jobs_lint_rules.__path__, f"{jobs_lint_rules.__name__}."):
        import_module(module.name)
    return CATALOGUE.rules()


if __name__ == "__main__":
    jobs_lint_rules.INDEX.write_text(index_text(defined_rules()), encoding="utf-8")
