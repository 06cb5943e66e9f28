"""JUnit XML: a failing case for each finding, and a passing one for each clean file."""

from collections.abc import Sequence
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from jobs_lint.catalogue import Rule
from jobs_lint.reports.common import plain, with_help
from jobs_lint.results import Result


def render(result: Result, rules: Sequence[Rule]) -> str:
    root = Element("testsuites", name="jobs-lint")
    suite = SubElement(root, "testsuite", name="jobs-lint")

    def case(path: str, name: str) -> Element:
        # GitLab keeps only the first of two cases with one name, so each name holds its place.
        return SubElement(suite, "testcase", classname=plain(path), name=plain(name), file=plain(path), time="0")

    for one in result.findings:
        place = f"{one.path}:{one.line}:{one.column}"
        failing = case(one.path, f"{one.rule} at {place} {one.field}".rstrip())
        failure = SubElement(failing, "failure", message=plain(one.message), type=one.severity)
        failure.text = plain(f"{place}: {with_help(one)}")
    for entry in result.skipped:
        outcome = "error" if entry in result.failures else "skipped"
        SubElement(case(entry.path, f"{entry.path}: {entry.reason}"), outcome, message=plain(entry.reason))
    troubled = {entry.path for group in (result.findings, result.skipped) for entry in group}
    for path in sorted({entry.path for entry in result.checked} - troubled):
        case(path, path)
    counts = {"failures": "failure", "errors": "error", "skipped": "skipped"}
    for element in (root, suite):
        element.set("tests", str(len(suite)))
        for attribute, tag in counts.items():
            element.set(attribute, str(len(suite.findall(f"testcase/{tag}"))))
    indent(root)
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{tostring(root, encoding="unicode")}\n'
