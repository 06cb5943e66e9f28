"""GitHub Actions workflow commands, which show as annotations on a pull request."""

from collections.abc import Sequence

from jobs_lint.catalogue import Rule
from jobs_lint.reports.common import plain, summary, with_help
from jobs_lint.results import Finding, Result


def render(result: Result, rules: Sequence[Rule]) -> str:
    return "\n".join([*map(_command, result.findings), *summary(result), ""])


def _command(finding: Finding) -> str:
    properties = {"file": finding.path, "line": finding.line, "endLine": finding.end_line}
    if finding.line == finding.end_line:  # GitHub drops columns otherwise
        properties |= {"col": finding.column, "endColumn": finding.end_column}
    properties["title"] = f"jobs-lint ({finding.rule})"
    listed = ",".join(
        f"{name}={_escape(str(value)).replace(':', '%3A').replace(',', '%2C')}" for name, value in properties.items()
    )
    # GitHub shows only the first few annotations, so the log needs the location too.
    message = f"{finding.path}:{finding.line}:{finding.column}: {with_help(finding)}"
    return f"::{finding.severity} {listed}::{_escape(message)}"


def _escape(text: str) -> str:
    return plain(text.replace("%", "%25").replace("\r", "%0D").replace("\n", "%0A"))
