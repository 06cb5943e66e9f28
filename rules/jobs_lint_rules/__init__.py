"""The built-in rules: a package for each group."""

from functools import cache
from pathlib import Path

from jobs_lint.catalogue import Rule
from jobs_lint.rule_index import read_index

INDEX = Path(__file__).with_name("index.json")  # written by `python -m scripts.rule_index`


@cache
def all_rules() -> tuple[Rule, ...]:
    """By group, and then by name. None of their modules is imported yet."""
    return read_index(INDEX.read_text(encoding="utf-8"))
