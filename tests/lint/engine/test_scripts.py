"""Findings inside scripts, and comments there."""

import json

import pytest

from jobs_lint import lint_paths
from tests.support import check, job

SCRIPT = """\
apiVersion: v1
kind: ConfigMap
metadata:
  name: scripts
data:
  run.sh: |
    set -e
    NNODES=4
    torchrun --nnodes=$NNODES train.py
"""
JOB = job(
    "command: [bash, /scripts/run.sh]\nvolumeMounts: [{name: scripts, mountPath: /scripts}]",
    pod="volumes: [{name: scripts, configMap: {name: scripts}}]",
)
COMMENT = "# jobs-lint: ignore[launcher-flag-conflict]"


def places(*paths):
    return [(one.path, one.line, one.column, one.rule) for one in lint_paths(paths).findings]


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_finding_lands_on_the_value_in_another_file(newline, write):
    write("scripts.yaml", SCRIPT.replace("\n", newline))
    (finding,) = lint_paths(write("job.yaml", JOB)).findings
    assert (finding.path, finding.line, finding.column, finding.end_column) == ("scripts.yaml", 8, 12, 13)
    assert (finding.object, finding.field, finding.excerpt.text) == ("PyTorchJob/resnet", "data.run.sh", "    NNODES=4")
    assert [(one.path, one.line, one.message) for one in finding.related] == [
        ("scripts.yaml", 9, "used here"),
        ("job.yaml", 8, "the pods"),
        ("job.yaml", 4, "in this job"),
    ]
    assert places(".") == [("scripts.yaml", 8, 12, "launcher-flag-conflict")]


@pytest.mark.parametrize("layout", ["two files", "script first", "job first"])
@pytest.mark.parametrize(
    ("script", "own", "is_silenced"),
    [
        (SCRIPT.replace("=4", f"=4  {COMMENT}"), JOB, True),
        (SCRIPT.replace("    NNODES=4", f"    {COMMENT}\n    NNODES=4"), JOB, True),
        (SCRIPT.replace("run.sh: |", f"run.sh: |  {COMMENT}"), JOB, True),
        (SCRIPT, JOB.replace("apiVersion", f"{COMMENT}\napiVersion"), True),
        (SCRIPT.replace("set -e", f"set -e  {COMMENT}"), JOB, False),
        (SCRIPT.replace("=4", "=4  # jobs-lint: ignore[idle-gpus]"), JOB, False),
    ],
)
def test_comment_in_the_script_or_on_the_job(layout, script, own, is_silenced, write):
    if layout == "two files":
        write("scripts.yaml", script)
        write("job.yaml", own)
    else:
        write("job.yaml", "---\n".join([script, own] if layout == "script first" else [own, script]))
    assert [rule for *_, rule in places("job.yaml")] == ([] if is_silenced else ["launcher-flag-conflict"])


def test_comment_in_a_script_reaches_no_further():
    script = "command:\n  - bash\n  - -c\n  - |\n    torchrun --nnodes=4 train.py\n    %s\nimagePullPolicy: always"
    for comment, expected in [
        ("# jobs-lint: ignore[all]", ["launcher-flag-conflict", "invalid-pod-value"]),
        ("# jobs-lint: ignore-file[all]", ["invalid-pod-value"]),
    ]:
        assert [finding.rule for finding in check(job(script % comment)).findings] == expected


def test_baseline_holds_a_finding_in_a_script(write, run):
    write("scripts.yaml", SCRIPT)
    write("job.yaml", JOB)
    run("--write-baseline", "baseline.json")
    assert run("--baseline", "baseline.json")[::2] == (0, "")
    assert run("--baseline", "baseline.json", "job.yaml")[::2] == (0, "")


@pytest.mark.parametrize(
    ("container", "launch"),
    [
        ("command: [torchrun, --nproc-per-node=2, a.py]", "torchrun: 1 node × 2 processes = 2 ranks"),
        ("command: [torchrun, '--nnodes=1:4', a.py]", "torchrun: 1 to 4 nodes × an unknown number of processes"),
        (
            "command: [mpirun, -np, '4', a]",
            "mpirun: an unknown number of nodes × an unknown number of processes = 4 ranks",
        ),
        ("command: [python, a.py]", "Python with no launcher"),
        ("", "no launch understood: the image's entrypoint decides what runs"),
        ("command: [bash, run.sh]", "no launch understood: it runs a script that the repository does not show"),
        (
            "command: [sh, -c, 'test -f a && torchrun a.py']",
            "no launch understood: torchrun is in a branch that may not be taken",
        ),
        ("command: [ray, start]", "no launch understood: it starts no launcher that is known"),
    ],
)
def test_verbose_says_what_launch_was_understood(container, launch, write, run):
    write("job.yaml", job(container))
    assert f"PyTorchJob resnet\n  {launch}\n" in run("--verbose").err
    assert json.loads(run("--format=json").out)["checked"][0]["launch"] == launch


def test_roles_that_differ_are_told_apart():
    worker = job("command: [python, a.py]")
    master = job().partition("    Worker:\n")[2]
    (entry,) = check(f"{worker}    Master:\n{master}").checked
    assert entry.launch.startswith("Worker: Python with no launcher; Master: no launch understood")
