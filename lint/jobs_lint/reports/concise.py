"""One line for each finding, as editors and grep like it."""

from collections.abc import Sequence

from click import style

from jobs_lint.catalogue import Rule
from jobs_lint.reports.common import plain, plain_path, summary
from jobs_lint.reports.text import COLOURS
from jobs_lint.results import Result


def render(result: Result, rules: Sequence[Rule]) -> str:
    lines = [
        f"{plain_path(one.path)}:{one.line}:{one.column}: "
        f"{style(f'{one.severity}[{one.rule}]', fg=COLOURS[one.severity])}: {plain(one.message)}"
        for one in result.findings
    ]
    return "\n".join([*lines, *summary(result), ""])
