import json
import os
import signal
import subprocess
from functools import partial

import pytest

import jobs_lint
from jobs_lint.engine import checker
from tests.support import BAD_JOB, job
from tests.users import COMMAND, needs_posix


@pytest.mark.parametrize(
    ("text", "codes"), [(job(), [0, 0, 0]), (job(pod="restartPolicy: Never"), [1, 0, 0]), (BAD_JOB, [1, 1, 0])]
)
def test_exit_code(text, codes, run):
    assert [run("-", *flags, stdin=text).code for flags in ((), ("--fail-on=error",), ("--fail-on=never",))] == codes


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["absent/"], "no such file or folder: absent/"),
        (["--fromat", "json"], "--format"),
        (["--format", "xml"], "xml"),
        (["--select", "idle-gpu"], "did you mean `idle-gpus`?"),
        (["--select", ""], "at least one"),
        (["--explain", "nothing-like-it"], "--list-rules"),
        (["--target", "operator"], "NAME=VALUE"),
        (["--target", "trainr=2.0"], "did you mean `trainer`?"),
        (["--target", "training-operator=1.10"], "use 1.3 to 1.9"),
        (["--config", "absent.yaml"], "absent.yaml"),
        (["--output", "absent/report.json"], "cannot write"),
    ],
)
def test_usage_error_is_one_line(flags, message, run):
    code, out, err = run(*flags)
    assert (code, out, err.count("\n")) == (2, "", 1)
    assert message in err


def test_broken_file_does_not_stop_the_others(write, run):
    write("a.yaml", job("tty: true: false"))
    write("b.yaml", BAD_JOB)
    findings = json.loads(run("--format=json").out)["findings"]
    assert [(one["rule"], one["line"]) for one in findings] == [("invalid-yaml", 14), ("invalid-pod-value", 14)]


def test_stdin_filename(run):
    assert run("-", "--stdin-filename", "./jobs/a.yaml", "--format=concise", stdin=BAD_JOB).out.startswith(
        "jobs/a.yaml:"
    )


def test_manual(run):
    rules = json.loads(run("--list-rules", "--format=json").out)
    assert {rule["default"] for rule in rules if rule["group"] == "policy"} == {False}
    assert {rule["default"] for rule in rules if rule["severity"] == "error" and rule["group"] != "policy"} == {True}
    assert "Master:  # <- here" in run("--explain", "master-in-elastic-job").out
    assert run("--version").out == f"jobs-lint {jobs_lint.__version__}\n"


def test_bug_of_ours_is_a_line_and_exit_2(run, monkeypatch):
    monkeypatch.setattr(checker, "views_of", lambda resource: 1 / 0)
    code, _, err = run("-", stdin=job())
    assert (code, err.count("\n"), "ZeroDivisionError" in err) == (2, 1, True)


@pytest.mark.parametrize(("given", "code"), [(".", 1), ("--help", 0)])
def test_closed_pipe_is_quiet(given, code, write):
    write("a.yaml", BAD_JOB)
    with subprocess.Popen([*COMMAND, given], stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.close()
        assert (process.stderr.read(), process.wait(timeout=30)) == (b"", code)


@needs_posix
@pytest.mark.parametrize(
    ("words", "code", "said"),
    [
        (">&-", 1, ""),
        ("--verbose 2>&-", 1, ""),
        ("absent 2>&-", 2, ""),
        ("- --format=gitlab <&-", 0, "skipped <stdin>: the input is empty\n"),
        ("1<a.yaml", 2, "jobs-lint: error: cannot write to standard output: Bad file descriptor\n"),
    ],
)
def test_closed_stream_is_no_bug(words, code, said, write):
    write("a.yaml", BAD_JOB)
    done = subprocess.run(["sh", "-c", f'exec "$@" {words}', "sh", *COMMAND], capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (code, said)


@pytest.mark.skipif(os.name != "posix", reason="needs a FIFO")
def test_interrupt_is_quiet():
    os.mkfifo("pipe")
    # A background shell ignores SIGINT, and its children would inherit that.
    heed_interrupts = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
    process = subprocess.Popen([*COMMAND, "pipe"], stderr=subprocess.PIPE, preexec_fn=heed_interrupts)
    # Opening the FIFO returns once the command has opened it too, and so is running.
    with process, open("pipe", "w"):
        process.send_signal(signal.SIGINT)
        assert (process.communicate(timeout=30)[1], process.returncode) == (b"", 130)


def test_api_raises_for_what_the_command_refuses():
    with pytest.raises(jobs_lint.JobsLintError, match="no such file"):
        jobs_lint.lint_paths("absent")
