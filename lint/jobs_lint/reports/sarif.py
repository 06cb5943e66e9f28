"""SARIF 2.1.0, as GitHub code scanning takes it."""

from collections.abc import Sequence
from inspect import cleandoc
from pathlib import Path
from typing import Any
from urllib.parse import quote

from jobs_lint.catalogue import Rule
from jobs_lint.reports.common import fingerprints, to_json, with_help
from jobs_lint.results import Finding, Result
from jobs_lint.version import __version__

_SCHEMA = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
_LONGEST_DESCRIPTION = 1024


def render(result: Result, rules: Sequence[Rule]) -> str:
    described = {rule.name: _rule(rule) for rule in rules}
    notes = [
        {
            "level": "error" if entry in result.failures else "note",
            "message": _message(f"skipped: {entry.reason}"),
            "locations": [_location(entry.path)],
        }
        for entry in result.skipped
    ]
    run = {
        "tool": {"driver": {"name": "jobs-lint", "version": __version__, "rules": list(described.values())}},
        "columnKind": "unicodeCodePoints",
        "invocations": [{"executionSuccessful": not result.failures, "toolExecutionNotifications": notes}],
        "results": list(map(_result, result.findings, fingerprints(result.findings))),
    }
    return to_json({"$schema": _SCHEMA, "version": "2.1.0", "runs": [run]}, indent=2) + "\n"


def _rule(rule: Rule) -> dict[str, Any]:
    page = cleandoc(rule.doc)
    return {
        "id": rule.name,
        "shortDescription": {"text": _braced(rule.summary)[:_LONGEST_DESCRIPTION]},
        "fullDescription": {"text": _braced(" ".join(page.split()))[:_LONGEST_DESCRIPTION]},
        "help": {"text": _braced(page), "markdown": page},
        "defaultConfiguration": {"level": rule.severity.value},
        "properties": {"tags": [rule.group]},
    }


def _result(finding: Finding, fingerprint: str) -> dict[str, Any]:
    region = {"endLine": finding.end_line, "endColumn": finding.end_column}
    return {
        "ruleId": finding.rule,
        "level": finding.severity,
        "message": _message(with_help(finding)),
        "locations": [_location(finding.path, startLine=finding.line, startColumn=finding.column, **region)],
        "relatedLocations": [
            {"id": number, "message": _message(one.message)}
            | _location(one.path, startLine=one.line, startColumn=one.column)
            for number, one in enumerate(finding.related, 1)
        ],
        # GitHub fills in `primaryLocationLineHash` itself, and warns if ours differs.
        "partialFingerprints": {"jobsLint/v1": fingerprint},
    }


def _location(path: str, **region: int) -> dict[str, Any]:
    # Only a path on another Windows drive is absolute.
    uri = Path(path).as_uri() if Path(path).is_absolute() else quote(path, errors="surrogateescape")
    return {"physicalLocation": {"artifactLocation": {"uri": uri}, **({"region": region} if region else {})}}


def _braced(text: str) -> str:
    return text.replace("{", "{{").replace("}", "}}")


def _message(text: str) -> dict[str, str]:
    """In a SARIF message `{0}` is a placeholder and `[a](b)` a link."""
    return {"text": _braced(text).replace("](", "\\](")}
