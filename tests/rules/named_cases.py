"""Small named documents for one rule: faulty ones, whose findings are pinned, and sound ones, which have none."""

import textwrap
from typing import NamedTuple

from tests.support import check, described

TEMPLATED = "{{ .Values.it }}"


class Case(NamedTuple):
    text: str
    targets: dict


def block(**entries):
    """A YAML mapping. Each value is YAML text: a further block, or one line. None leaves the key out."""
    return "".join(_entry(key, str(value)) for key, value in entries.items() if value is not None)


def _entry(key, value):
    if value.endswith("\n"):
        return f"{key}:\n{textwrap.indent(value, '  ')}"
    return f"{key}: {value}\n"


def findings(rule, case):
    """The schema is checked too, so that a slip in a case cannot hide what it is meant to show."""
    text, targets = case if isinstance(case, Case) else Case(case, {})
    result = check(text, select=[rule, "yaml", "schema"], targets=targets)
    assert result.checked
    return result.findings


def report(rule, cases):
    """The text of a pin: each case's findings, with what they underline."""
    sections = []
    for name, case in cases.items():
        found = findings(rule, case)
        assert {finding.rule for finding in found} == {rule}, name
        sections.append(f"# {name}\n" + "".join(f"[{_underlined(case, one)}] {described(one)}" for one in found))
    return "\n".join(sections)


def _underlined(case, finding):
    text = case.text if isinstance(case, Case) else case
    return text.split("\n")[finding.line - 1][finding.column - 1 : finding.end_column - 1]
