"""How many findings each rule has."""

from collections import Counter
from collections.abc import Sequence

from jobs_lint.catalogue import Rule
from jobs_lint.reports.common import plain, summary, to_json
from jobs_lint.results import Result


def render(result: Result, rules: Sequence[Rule], *, as_json: bool) -> str:
    counts = Counter(finding.rule for finding in result.findings)
    fixable = Counter(finding.rule for finding in result.findings if finding.fix)
    names = sorted(counts, key=lambda name: (-counts[name], name))
    if as_json:
        return to_json([{"rule": name, "count": counts[name], "fixable": fixable[name]} for name in names], 2) + "\n"
    summaries = {rule.name: plain(rule.summary) for rule in rules if rule.name in counts}
    digits, width = len(str(max(counts.values(), default=0))), max(map(len, names), default=0)
    lines = [f"{counts[name]:>{digits}}  {name:<{width}}  {summaries[name]}" for name in names]
    return "\n".join([*lines, *summary(result), ""])
