"""Which findings an earlier revision had too, wherever they have moved."""

import re
from collections.abc import Callable, Hashable

from jobs_lint.results import Finding

# What a message says of its surroundings, and not of the fault.
_CIRCUMSTANCE = re.compile(r" \(assuming [^()]*\)|\bline [0-9]+")


def _fault(finding: Finding) -> Hashable:
    """With its values, so that a finding whose values changed is another."""
    text, start, end = finding.excerpt
    marked = text[start:end].strip("\"'")
    return finding.rule, finding.stable_field, _CIRCUMSTANCE.sub("", finding.message), marked


# Tried in this order, so that the copy of a faulty job does not take the place of the job that it was copied from.
_IDENTITIES: tuple[Callable[[Finding], Hashable], ...] = (
    lambda finding: (_fault(finding), finding.path, finding.object),
    lambda finding: (_fault(finding), finding.object),  # its file was renamed, or it moved to another
    lambda finding: (_fault(finding), finding.path),  # its object was renamed
)


def new_among(findings: list[Finding], earlier: list[Finding]) -> list[Finding]:
    """Each earlier finding accounts for one of today's at most."""
    for identity_of in _IDENTITIES:
        waiting: dict[Hashable, list[Finding]] = {}
        for finding in earlier:
            waiting.setdefault(identity_of(finding), []).append(finding)
        unmatched = []
        for finding in findings:
            if same := waiting.get(identity_of(finding)):
                same.pop()
            else:
                unmatched.append(finding)
        findings, earlier = unmatched, [finding for left in waiting.values() for finding in left]
    return findings
