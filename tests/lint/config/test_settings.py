import pytest

from jobs_lint import lint_paths
from tests.support import BAD_JOB, job

NEW_FIELD = job(spec='nprocPerNode: "1"')


def findings(*paths, **options):
    return [(one.path, one.rule, one.severity) for one in lint_paths(paths or ".", **options).findings]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        (".jobs-lint.yaml", "target: {training-operator: 1.6}"),
        ("pyproject.toml", "[tool.jobs-lint.target]\ntraining-operator = 1.6"),
    ],
)
def test_config_sets_targets_and_the_caller_wins(name, content, write):
    write("jobs/a.yaml", NEW_FIELD)
    write(name, content)
    assert findings() == [("jobs/a.yaml", "unknown-field", "error")]
    assert findings(targets={"training-operator": "v1.9.4"}) == []


def test_nearest_config_holds_for_each_file(write):
    write("a.yaml", BAD_JOB)
    write("team/a.yaml", BAD_JOB)
    write("team/.jobs-lint.yaml", "severity: {invalid-pod-value: warning, pod: error}")
    write("team/pyproject.toml", "[project]")
    assert findings() == [("a.yaml", "invalid-pod-value", "error"), ("team/a.yaml", "invalid-pod-value", "warning")]


def test_overrides(write):
    for name in ("a.yaml", "vendor/deep/a.yaml"):
        write(name, BAD_JOB)
    write("old/a.yaml", NEW_FIELD)
    write(
        ".jobs-lint.yaml",
        "overrides:\n- {paths: [vendor], ignore: [pod], reason: not ours}\n"
        "- {paths: ['old/**/*.yaml'], target: {training-operator: '1.6'}, severity: {unknown-field: warning}}",
    )
    expected = [("a.yaml", "invalid-pod-value", "error"), ("old/a.yaml", "unknown-field", "warning")]
    assert findings() == findings(select=["pod", "schema"]) == expected


def test_selection(write):
    write("a.yaml", BAD_JOB)
    assert findings(ignore=["pod"]) == findings(select=["schema"]) == []
    assert len(findings(select=["invalid-pod-value"], ignore=["pod"])) == 1
    assert len(findings(select=["all"])) > len(findings(extend_select=["legacy-training-api"])) == 2


def test_exclude_applies_to_named_files_only_when_forced(write, run):
    write("vendor/a.yaml", BAD_JOB)
    assert (run("--exclude", "vendor").code, run().code) == (0, 1)
    write(".jobs-lint.yaml", "exclude: [vendor/]")
    assert [run(*flags).code for flags in ((), ("vendor/a.yaml",), ("--force-exclude", "vendor/a.yaml"))] == [0, 1, 0]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("ignor: []", ".jobs-lint.yaml:1:1: unknown field `ignor`: did you mean `ignore`?"),
        ("colour: true", "unknown field `colour` here; remove it; the fields here are `select`"),
        ("idle-gpus: error", "indent it under `severity`"),
        ("ignore: [idle-gpu]", ":1:10: unknown rule or group `idle-gpu`: did you mean `idle-gpus`?"),
        ("ignore: idle-gpus", "`ignore` must be a list"),
        ("fail-on: warnings", "did you mean `warning`?"),
        ("target: {trainer: 1.9}", "unknown trainer release `1.9`: use 2.0 to 2.3"),
        ("settings: {too-many-gpus: {per-pods: 1}}", "did you mean `per-pod`?"),
        ("settings: {small-shared-memory: {per-gpu: lots}}", "`lots` is not a quantity"),
        ("ignore: []\nignore: []", ":2:1: `ignore` is given twice"),
        ("target:\n\ttrainer: 2.0", ":2:1: invalid YAML: a tab indents this line"),
        ("target:\n  trainer:\xa02.0", "no-break space"),
        ("ignore: []\n---\nselect: []", ":2:1: a second document"),
        ("policies: [absent.yaml]", "absent.yaml: cannot read it"),
    ],
)
def test_mistake_is_named(content, message, write, run):
    write(".jobs-lint.yaml", content)
    code, out, err = run()
    assert (code, out, err.count("\n")) == (2, "", 1)
    assert message in err


@pytest.mark.parametrize("content", ['tool = "jobs-lint"', '[[tool]]\nname = "jobs-lint"'])
def test_pyproject_of_another_shape_is_not_ours(content, write, run):
    write("pyproject.toml", content)
    assert run()[::2] == (0, "")


def test_empty_config_is_fine(write, run):
    write(".jobs-lint.yaml", "# nothing yet\n")
    assert run().code == 0
