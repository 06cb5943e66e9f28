"""The JSON report. Its keys are a contract."""

from collections.abc import Sequence
from typing import Any

from jobs_lint.catalogue import Rule
from jobs_lint.reports.common import to_json
from jobs_lint.results import Finding, Result

VERSION = 1
_INTERNAL = ("stable_field", "excerpt", "stops_reading")


def render(result: Result, rules: Sequence[Rule]) -> str:
    lists = {
        "findings": map(_finding, result.findings),
        "checked": (entry._asdict() for entry in result.checked),
        "skipped": (entry._asdict() for entry in result.skipped),
        "suppressed": (entry._asdict() for entry in result.suppressed),
    }
    # One entry a line reads well, and spares the slow indenting encoder.
    bodies = {name: ",".join(f"\n  {to_json(row)}" for row in rows) for name, rows in lists.items()}
    return f'{{"version": {VERSION}' + "".join(f',\n "{name}": [{body}]' for name, body in bodies.items()) + "}\n"


def _finding(finding: Finding) -> dict[str, Any]:
    related = [_public(one._asdict()) for one in finding.related]
    rendered = [one.excerpt.text for one in finding.rendered if one.excerpt]
    return _public(finding._asdict()) | {"related": related, "rendered": list(dict.fromkeys(rendered))}


def _public(fields: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in fields.items() if name not in _INTERNAL}
