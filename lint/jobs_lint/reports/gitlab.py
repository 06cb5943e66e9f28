"""GitLab's Code Quality report."""

from collections.abc import Sequence

from jobs_lint.catalogue import Rule
from jobs_lint.reports.common import fingerprints, to_json, with_help
from jobs_lint.results import Result

_SEVERITIES = {"error": "major", "warning": "minor"}


def render(result: Result, rules: Sequence[Rule]) -> str:
    issues = [
        {
            "description": with_help(finding),
            "check_name": finding.rule,
            "fingerprint": fingerprint,
            "severity": _SEVERITIES[finding.severity],
            "location": {"path": finding.path, "lines": {"begin": finding.line, "end": finding.end_line}},
        }
        for finding, fingerprint in zip(result.findings, fingerprints(result.findings), strict=True)
    ]
    return to_json(issues, indent=2) + "\n"
