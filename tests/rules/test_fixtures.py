"""Runs every file under fixtures/<rule>/."""

import re

import pytest

from jobs_lint_rules import all_rules
from tests.support import FIXTURES, RULE_FIXTURES, check, described, fixed

BAD = [fixture for fixture in RULE_FIXTURES if fixture.path.name.startswith("bad")]


@pytest.mark.parametrize("fixture", RULE_FIXTURES, ids=str)
def test_findings_are_exactly_those_marked(fixture):
    result = check(fixture.text, **fixture.options)
    assert [(finding.line, finding.severity, finding.rule) for finding in result.findings] == fixture.expected
    assert bool(fixture.expected) == (fixture in BAD)
    assert result.checked or fixture.rule == "invalid-yaml"
    assert all(finding.message and finding.help for finding in result.findings)


@pytest.mark.parametrize("rule", [rule for rule in all_rules() if rule.group != "render"], ids=lambda rule: rule.name)
def test_findings_read_as_pinned(rule, pin):
    sections = [
        f"# {fixture.path.name}\n" + "".join(map(described, check(fixture.text, **fixture.options).findings))
        for fixture in BAD
        if fixture.rule == rule.name
    ]
    pin(rule.name, "\n".join(sections))


@pytest.mark.parametrize("fixture", BAD, ids=str)
def test_fixing_gives_the_fixed_file(fixture):
    twin = fixture.path.with_name(fixture.path.name.replace("bad", "fixed", 1))
    assert fixed(fixture.text, **fixture.options) == (twin.read_text() if twin.exists() else fixture.text)
    assert any(finding.fix for finding in check(fixture.text, **fixture.options).findings) == twin.exists()


@pytest.mark.parametrize("rule", all_rules(), ids=lambda rule: rule.name)
def test_rule_has_a_page_and_examples(rule):
    assert re.fullmatch(r"[^\n]+\.\n\n.+", rule.doc, re.DOTALL), "a one-line summary, then why and what to do"
    assert (FIXTURES / rule.name / "bad.yaml").exists()
    assert (FIXTURES / rule.name / "good.yaml").exists()


def test_every_fixture_folder_belongs_to_a_rule():
    folders = {path.name for path in FIXTURES.iterdir() if path.is_dir()}
    assert folders - {rule.name for rule in all_rules()} == {"demo", "compiled", "chart"}
