"""The rules' manual pages, for `--list-rules`, `--explain` and the docs."""

import json
import os
import re
from collections.abc import Sequence
from inspect import cleandoc

from jobs_lint.catalogue import Rule

_HERE = os.path.dirname(__file__)
# A wheel carries each rule's examples. In a checkout they are where the tests read them.
_EXAMPLE_FOLDERS = (os.path.join(_HERE, "examples"), os.path.join(_HERE, "..", "..", "fixtures"))


def rule_list(rules: Sequence[Rule], *, as_json: bool) -> str:
    if as_json:
        rows = [
            {"name": r.name, "group": r.group, "severity": r.severity, "default": r.on_by_default, "summary": r.summary}
            for r in rules
        ]
        return json.dumps(rows, indent=2) + "\n"
    width = max(len(rule.name) for rule in rules)
    lines = []
    for group in dict.fromkeys(rule.group for rule in rules):
        members = [rule for rule in rules if rule.group == group]
        is_on = any(rule.on_by_default for rule in members)
        lines.append(group if is_on else f"{group} (off by default)")
        for rule in members:
            remark = " (off by default)" if is_on and not rule.on_by_default else ""
            lines.append(f"  {rule.name:{width}}  {rule.severity.value:7}  {rule.summary}{remark}")
    return "\n".join([*lines, ""])


def description(rule: Rule) -> str:
    """Markdown, which also reads well in a terminal."""
    defaults = (f"`{name}` (default `{json.dumps(default)}`)" for name, (_, default) in rule.settings.items())
    settings = f" Settings: {', '.join(defaults)}." if rule.settings else ""
    state = "on" if rule.on_by_default else "off"
    return f"{cleandoc(rule.doc)}\n\nGroup `{rule.group}`, {rule.severity.value}, {state} by default.{settings}"


def page(rule: Rule) -> str:
    parts = [f"# {rule.name}", description(rule)]
    for name, title in (("bad", "Reported"), ("good", "Accepted")):
        if text := example(rule, name):
            parts.append(f"{title}:\n\n```yaml\n{text}```")
    return "\n\n".join(parts) + "\n"


def example(rule: Rule, name: str) -> str:
    for folder in _EXAMPLE_FOLDERS:
        if os.path.isfile(path := os.path.join(folder, rule.name, f"{name}.yaml")):
            with open(path, encoding="utf-8") as stream:
                return re.sub(r"# expect: .*", "# <- here", stream.read())
    return ""
