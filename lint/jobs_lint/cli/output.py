"""The file that `--output` names."""

import os
import re

from jobs_lint.errors import JobsLintError, Unreadable
from jobs_lint.kinds.sniffing import COLON, Sniffer
from jobs_lint.workspace.files import read_bytes
from jobs_lint.workspace.walking import KUSTOMIZATIONS, SUFFIXES

# No report is YAML or a template, so a file with such a name is somebody's source.
_SOURCE_SUFFIXES = tuple(suffix for suffix in SUFFIXES if suffix != ".json")
# A report quotes the manifests that it is about, and so can look like one.
_REPORT_STARTS = (
    r'\{"version": \d+,\s+"findings"',
    r'\{\s+"\$schema": "[^"]*sarif',
    r'\[\s*(?:\]\s*\Z|\{\s+"description": .*\s+"check_name")',
    r"<\?xml ",
    r"(?:.*:\d+:\d+: )?(?:error|warning)\[",
    r"::(?:error|warning) ",
    r"skipped |No findings in |No jobs or pipelines ",
)


def refuse_manifest(path: str, sniffer: Sniffer) -> None:
    """`--output *.yaml` is an easy slip."""
    if _holds_manifest(path, sniffer):
        raise JobsLintError(f"--output would replace {path}, which is not a report; name another file")


def write_report(path: str, report: str) -> None:
    try:
        with open(path, "w", encoding="utf-8", errors="backslashreplace") as stream:
            stream.write(report)
    except OSError as error:
        raise JobsLintError(f"cannot write {path}: {error.strerror}") from None


def _holds_manifest(path: str, sniffer: Sniffer) -> bool:
    if not os.path.isfile(path) or not os.path.getsize(path):
        return False
    text = _content(path)
    if any(re.match(start, text) for start in _REPORT_STARTS):
        return False
    name = os.path.realpath(path)
    if name.lower().endswith(_SOURCE_SUFFIXES) or name.endswith(KUSTOMIZATIONS):
        return True
    return sniffer.looks_like_ours(text) or bool(re.search(f"apiVersion{COLON}", text))


def _content(path: str) -> str:
    """Near enough to tell what it is, in any encoding."""
    try:
        return read_bytes(path).replace(b"\0", b"").decode(errors="replace")
    except Unreadable as error:
        raise JobsLintError(f"--output would replace {path}, but {error}") from None
