"""Runs the good and bad values under tests/rules/values."""

import pytest

from tests.support import found
from tests.values import RULES, cases


@pytest.mark.parametrize("rule", RULES)
def test_good_values_pass(rule):
    good = [case for case in cases(rule) if not case.is_bad]
    alarms = [f"{case}: {finding.message}" for case in good for finding in case.findings()]
    assert not alarms, "\n".join(alarms)


@pytest.mark.parametrize("rule", RULES)
def test_bad_values_are_reported_as_pinned(rule, pin):
    missed, reports = [], {}
    for case in (case for case in cases(rule) if case.is_bad):
        findings = case.findings()
        if rule not in (finding.rule for finding in findings):
            missed.append(f"{case}: {[finding.message for finding in findings]}")
        reports.setdefault(case.heading, []).append(f"{case.shown}\n" + "".join(map(case.described, findings)))
    assert not missed, "\n".join(missed)
    pin(f"values/{rule}", without_repeats(reports))


def without_repeats(reports):
    """Places that read the same share one section."""
    sections = {}
    for heading, texts in reports.items():
        sections.setdefault("".join(dict.fromkeys(texts)), []).append(f"# {heading}\n")
    return "\n".join("".join(headings) + body for body, headings in sections.items())


def test_job_with_no_pod_is_not_also_asked_for_a_restart_policy():
    text = "apiVersion: batch/v1\nkind: Job\nmetadata: {name: resnet}\nspec:\n  template: {}\n"
    assert found(text) == [(5, "missing-field")]
