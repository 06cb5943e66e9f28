"""Writes docs/rules.md from the rules' docstrings: `python -m scripts.rule_docs`."""

from pathlib import Path

from jobs_lint.manual import description
from jobs_lint_rules import all_rules

PAGE = Path(__file__).parents[1] / "docs" / "rules.md"
_INTRODUCTION = """\
# Rules

<!-- Written by `python -m scripts.rule_docs`. Edit the rules' docstrings instead. -->

An **error** is certain for the target release: the job is refused, cannot work, or does something other than the
file says. A **warning** is very likely trouble. `jobs-lint --explain RULE` prints a page with its examples.
"""


def render() -> str:
    parts = [_INTRODUCTION]
    for group in dict.fromkeys(rule.group for rule in all_rules()):
        parts.append(f"## {group}\n")
        for rule in (rule for rule in all_rules() if rule.group == group):
            parts.append(f"### {rule.name}\n\n{description(rule)} [Examples](../fixtures/{rule.name}).\n")
    return "\n".join(parts)


if __name__ == "__main__":
    PAGE.write_text(render(), encoding="utf-8")
