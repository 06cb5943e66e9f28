import pytest

from jobs_lint import lint_paths
from jobs_lint.config import patterns
from tests.support import BAD_JOB


@pytest.mark.parametrize(
    ("pattern", "matched", "unmatched"),
    [
        ("a/**/b/**/*.yaml", ["a/b/j.yaml", "a/x/b/j.yaml", "a/b/y/j.yaml", "a/x/y/b/z/j.yaml"], ["a/xb/j.yaml"]),
        ("**/old/**/v1/**", ["old/v1/j.yaml", "x/old/v1/j.yaml", "old/x/v1/j.yaml"], ["bold/v1/j.yaml"]),
        ("old", ["old/j.yaml", "x/old/y/j.yaml"], ["older/j.yaml", "old.yaml"]),
        ("./old/", ["old/j.yaml"], ["x/old/j.yaml"]),
        ("/old", ["old/j.yaml"], ["x/old/j.yaml"]),
        ("a/*/j.yaml", ["a/x/j.yaml", "a/x/y/j.yaml"], ["a/j.yaml"]),
        ("v?", ["v1/j.yaml"], ["v/j.yaml", "v10/j.yaml"]),
        ("run[a-c]x-*.yaml", ["runbx-1.yaml"], ["rundx-1.yaml"]),
        ("*gen_ü*", ["x/regen_über.yaml"], ["gen/ü.yaml"]),
        (".", ["j.yaml", "x/j.yaml"], []),
    ],
)
def test_pattern(pattern, matched, unmatched, write):
    for name in matched + unmatched:
        write(name, BAD_JOB)
    for config in (f"exclude: ['{pattern}']", f"overrides: [{{paths: ['{pattern}'], ignore: [pod]}}]"):
        write(".jobs-lint.yaml", config)
        assert [one.path for one in lint_paths(".").findings] == sorted(unmatched)


def test_overrides_apply_in_the_order_written(write):
    write("a/j.yaml", BAD_JOB)
    rows = [("a/j.yaml", "error"), ("*", "error"), ("a", "error"), ("a/j.yaml", "warning")]
    write(".jobs-lint.yaml", "overrides:" + "".join(f"\n- {{paths: ['{p}'], severity: {{pod: {s}}}}}" for p, s in rows))
    assert [one.severity for one in lint_paths(".").findings] == ["warning"]


@pytest.mark.parametrize("form", ["jobs/{}/train.yaml", "**/{}/*.yaml"])
def test_each_path_is_tried_against_few_of_many_patterns(form, monkeypatch):
    tried, matcher = [], patterns._matcher
    monkeypatch.setattr(patterns, "_matcher", lambda pattern: tried.append(pattern) or matcher(pattern))
    many = patterns.Patterns(form.format(f"team-{number}") for number in range(500))
    assert many.matching("jobs/team-7/train.yaml") == tried == [form.format("team-7")]
