"""What several formats need."""

import json
import re
from collections import Counter
from collections.abc import Iterator

from jobs_lint.results import Finding, Result, Skipped
from jobs_lint.wording import plural

# Control characters, the marks that reorder or break text, and halves of surrogate pairs.
_UNSAFE = "[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]"


def plain(text: str) -> str:
    """A file's text made inert for a terminal and for a CI runner, which obeys `##[` anywhere in a line."""
    if not text.isprintable():
        text = re.sub(_UNSAFE, lambda found: found[0].encode("unicode_escape").decode(), text)
    return text.replace("##[", "## [")


def plain_path(path: str) -> str:
    """A path that can start a line: there, a CI runner takes `::` for a command."""
    return f"./{plain(path)}" if path.lstrip().startswith("::") else plain(path)


def to_json(data: object, indent: int | None = None) -> str:
    # The escape means the same to a JSON reader, and nothing to a CI runner that shows the report in its log.
    return json.dumps(data, indent=indent).replace("##[", "##\\u005b")


def with_help(finding: Finding) -> str:
    return f"{finding.message}. Help: {finding.help}" if finding.help else finding.message


def fingerprints(findings: list[Finding]) -> Iterator[str]:
    """An identity for each finding that does not change when lines move."""
    from hashlib import sha256

    seen: Counter[tuple[str, ...]] = Counter()
    for finding in findings:
        key = (finding.rule, finding.path, finding.object, finding.stable_field)
        seen[key] += 1
        yield sha256(ascii((key, seen[key])).encode()).hexdigest()[:32]


def skipped_line(entry: Skipped) -> str:
    return f"skipped {plain(entry.path)}: {plain(entry.reason)}"


def summary(result: Result) -> list[str]:
    """What was found, and what was and was not checked."""
    findings = result.findings
    severities = Counter(finding.severity for finding in findings)
    found = " and ".join(plural(severities[name], name) for name in ("error", "warning") if severities[name])
    objects = plural(len(result.checked), "object")
    affected = min(len({(finding.path, finding.object) for finding in findings if finding.object}), len(result.checked))
    files = len({entry.path for group in (result.checked, findings) for entry in group})
    scope = ", ".join([plural(files, "file"), *sorted(result.targets)])
    lines = [skipped_line(entry) for entry in result.skipped]
    if found:
        lines.append(f"{found} in {affected} of {objects} ({scope}).")
    else:
        lines.append(f"No findings in {objects} ({scope})." if result.checked else "No jobs or pipelines were checked.")
    fixes = Counter(finding.fix for finding in findings)
    templated = sum(entry.templated for entry in result.checked)
    patched = sum(entry.patched and not entry.templated for entry in result.checked)
    notes = {
        f"{result.fixed} fixed": result.fixed,
        f"{fixes['safe']} fixable with --fix": fixes["safe"],
        f"{fixes['unsafe']} fixable with --fix --unsafe-fixes": fixes["unsafe"],
        f"{len(result.suppressed)} suppressed": len(result.suppressed),
        f"{result.baselined} in the baseline": result.baselined,
        f"{plural(result.older, 'older finding')} not shown": result.older,
        f"{plural(templated, 'templated object')} checked in part": templated,
        f"{plural(patched, 'patched object')} checked in part": patched,
        f"{plural(len(result.ignored), 'unrelated file')} ignored": len(result.ignored),
    }
    if any(notes.values()):
        lines.append("; ".join(note for note, count in notes.items() if count) + ".")
    return lines
