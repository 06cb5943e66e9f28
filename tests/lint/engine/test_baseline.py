import json
from pathlib import Path

import pytest

from tests.support import BAD_JOB, job

OLD = job("env:\n  - {name: A, value: 1}")
# Format 1, as it is stored in users' repositories. It must keep opening.
FORMAT_1 = """{
  "version": 1,
  "findings": [
    {"path": "jobs/a.yaml", "rule": "wrong-type", "object": "PyTorchJob/resnet", "field": \
"spec.pytorchReplicaSpecs.Worker.template.spec.containers[pytorch].env[A].value"}
  ]
}
"""


@pytest.fixture(autouse=True)
def _old_finding(_in_empty_folder, write, run):
    write("jobs/a.yaml", OLD)
    assert run("--write-baseline", "base.json").code == 0


def test_format():
    assert Path("base.json").read_text() == FORMAT_1


def test_old_finding_passes_wherever_it_moves_and_a_new_one_fails(write, run):
    write("jobs/a.yaml", "# moved\n" + OLD.replace("env:", "env:\n                - {name: FIRST}"))
    assert run("--baseline", "base.json")[::2] == (0, "")
    write("jobs/a.yaml", OLD + "                - {name: B, value: 1}\n")
    code, out, _ = run("--baseline", "base.json", "--format", "json")
    assert (code, [one["line"] for one in json.loads(out)["findings"]]) == (1, [16])


def test_works_from_another_folder_and_from_the_config(write, run, monkeypatch):
    write(".jobs-lint.yaml", "baseline: base.json")
    monkeypatch.chdir("jobs")
    assert run().code == 0


def test_stale_only_for_files_read_and_rules_run(write, run):
    write("jobs/a.yaml", job())
    write("jobs/b.yaml", job())
    assert "stale baseline entry: jobs/a.yaml: wrong-type" in run("--baseline", "base.json").err
    assert run("--baseline", "base.json", "jobs/b.yaml").err == ""
    assert run("--baseline", "base.json", "--ignore", "schema").err == ""


def test_rewriting_for_one_file_keeps_the_others(write, run):
    write("b.yaml", BAD_JOB)
    run("--write-baseline", "base.json", "b.yaml")
    assert run("--baseline", "base.json").code == 0


@pytest.mark.parametrize("content", ["", "[]", '{"version": 2}', '{"version": 1, "findings": [{}]}'])
def test_bad_baseline_is_one_line(content, write, run):
    write("base.json", content)
    code, out, err = run("--baseline", "base.json")
    assert (code, out, err.count("\n"), "bug" in err) == (2, "", 1, False)


def test_another_file_is_not_overwritten(run):
    assert (run("--write-baseline", "jobs/a.yaml").code, Path("jobs/a.yaml").read_text()) == (2, OLD)


def test_rewriting_with_some_rules_keeps_the_others(run):
    run("--write-baseline", "base.json", "--select", "pod")
    assert Path("base.json").read_text() == FORMAT_1
