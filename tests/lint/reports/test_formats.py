import json
import re
from xml.etree import ElementTree

import pytest

from jobs_lint.reports import FORMATS
from tests.support import BAD_JOB, job

HOSTILE = job('imagePullPolicy: "\\e[2J ##[error] {0,} [a](b) < x & %0A\\r::error::"')


def test_json(write, run):
    write("jobs/a.yaml", BAD_JOB)
    assert json.loads(run("--format", "json").out) == {
        "version": 1,
        "findings": [
            {
                "rule": "invalid-pod-value",
                "group": "pod",
                "severity": "error",
                "message": "`imagePullPolicy` cannot be `always`",
                "help": "did you mean `Always`?",
                "path": "jobs/a.yaml",
                "line": 14,
                "column": 32,
                "end_line": 14,
                "end_column": 38,
                "object": "PyTorchJob/resnet",
                "field": "spec.pytorchReplicaSpecs.Worker.template.spec.containers[0].imagePullPolicy",
                "related": [],
                "fix": None,
                "render": "",
                "rendered": [],
            }
        ],
        "checked": [
            {
                "path": "jobs/a.yaml",
                "line": 1,
                "kind": "PyTorchJob",
                "name": "resnet",
                "templated": False,
                "patched": False,
                "launch": "no launch understood: the image's entrypoint decides what runs",
                "render": "",
            }
        ],
        "suppressed": [],
        "skipped": [],
    }


def test_concise(write, run):
    write("a.yaml", BAD_JOB)
    assert run("--format", "concise").out.startswith("a.yaml:14:32: error[invalid-pod-value]: `imagePullPolicy`")


def test_github_escapes_properties(write, run):
    write("a,b:c%.yaml", BAD_JOB)
    line = run("--format", "github").out.split("\n")[0]
    assert line.startswith("::error file=a%2Cb%3Ac%25.yaml,line=14,endLine=14,col=32,endColumn=38,title=")


def test_sarif(write, run):
    assert json.loads(run("--format", "sarif").out)["runs"][0]["results"] == []
    write("a b.yaml", HOSTILE)
    (report,) = json.loads(run("--format", "sarif").out)["runs"]
    (result,) = report["results"]
    assert result["locations"][0]["physicalLocation"]["artifactLocation"] == {"uri": "a%20b.yaml"}
    assert "{{0,}} [a\\](b)" in result["message"]["text"]
    assert result["ruleId"] in {rule["id"] for rule in report["tool"]["driver"]["rules"]}


def test_gitlab_fingerprints_differ_and_survive_moves(write, run):
    def fingerprints(text):
        write("a.yaml", text)
        return [issue["fingerprint"] for issue in json.loads(run("--format", "gitlab").out)]

    text = job("args: [1, 2]")
    assert fingerprints(text) == fingerprints(f"# moved\n{text}")
    assert len(set(fingerprints(text))) == 2


def test_junit(write, run):
    write("bad.yaml", HOSTILE)
    write("good.yaml", job())
    cases = ElementTree.fromstring(run("--format", "junit").out).findall("testsuite/testcase")
    assert [(case.get("file"), len(case)) for case in cases] == [("bad.yaml", 1), ("good.yaml", 0)]


@pytest.mark.parametrize("name", FORMATS)
def test_text_from_a_file_stays_text(name, write, run):
    write("::error::\x1b\n::warning::.yaml", HOSTILE)
    code, out, _ = run("--format", name)
    assert code == 1
    assert not re.search(r"[\x00-\x09\x0b-\x1f]|##\[", out)
    assert len(re.findall(r"(?m)^\s*::", out)) == (name == "github")


def test_colour(write, run, monkeypatch):
    write("a.yaml", BAD_JOB)
    assert ["\x1b" in run(*flags).out for flags in ((), ("--color=always",))] == [False, True]
    monkeypatch.setenv("FORCE_COLOR", "1")
    assert ["\x1b" in run(*flags).out for flags in ((), ("--color=never",), ("--format=json",))] == [True, False, False]
    monkeypatch.setenv("NO_COLOR", "1")
    assert "\x1b" not in run().out


def test_output_file_keeps_text_on_the_terminal(write, run, tmp_path):
    write("a.yaml", BAD_JOB)
    assert run("--format", "gitlab", "--output", "report.txt").out.startswith("error[invalid-pod-value]")
    assert len(json.loads((tmp_path / "report.txt").read_text())) == 1


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("job.yaml", job()),
        ("values.yml", "replicas: 2"),
        ("service.json", '{"apiVersion": "v1", "kind": "Service"}'),
        ("pipeline.json", '{"pipelineInfo": {"name": "a"}, "deploymentSpec": {"executors": {}}}'),
        ("job.txt", job().encode("utf-16")),
    ],
    ids=range(5),
)
def test_output_never_replaces_a_manifest(name, content, write, run):
    path, other = write(name, content), write("other.yaml", job("args: [3]"))
    before = path.read_bytes(), other.read_bytes()
    code, _, err = run("--fix", "--output", name, "other.yaml")
    assert (code, f"--output would replace {name}" in err) == (2, True)
    assert (path.read_bytes(), other.read_bytes()) == before


@pytest.mark.parametrize("name", FORMATS)
@pytest.mark.parametrize("text", [job(), job().replace("/v1", "/v1beta2"), "", "a: 1"], ids=range(4))
def test_output_replaces_an_earlier_report(name, text, run):
    first, second = (run("-", "--format", name, "--output", "report.yaml", stdin=text) for _ in range(2))
    assert (second, second.err) == (first, "")


def test_text_shows_identical_findings_once(run):
    both = BAD_JOB + "    Master:" + BAD_JOB.partition("    Worker:")[2]
    out = run("-", stdin=f"{both}---\n{BAD_JOB.replace('resnet', 'bert')}").out
    assert re.findall(r"--> <stdin>:(\d+)", out) == ["14", "37"]
    assert re.search(r"22 \| +imagePullPolicy: always\n +\| +------ also here\n", out)
    assert "3 errors in 2 of 2 objects" in out
