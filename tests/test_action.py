"""Runs the composite action's script as the GitHub runner would."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from jobs_lint.syntax.documents import read
from jobs_lint.syntax.extents import split
from jobs_lint.syntax.source import Source
from tests.support import BAD_JOB, ROOT, commit

STEPS = read(next(split(Source("", (ROOT / "action.yml").read_text())))).root.get("runs", "steps")
SCRIPT = STEPS.items[-1]["run"].written.text


@pytest.fixture
def action(write):
    write("temp/jobs-lint/bin/jobs-lint", f'#!/bin/sh\nexec "{sys.executable}" -m jobs_lint "$@"\n').chmod(0o755)
    write("my jobs/a.yaml", BAD_JOB)

    def action(args="", sarif="", since=""):
        inputs = {"LINT_PATHS": "my jobs\n", "LINT_ARGS": args, "LINT_SARIF_FILE": sarif, "LINT_SINCE": since}
        environment = {**os.environ, **inputs, "RUNNER_TEMP": "temp", "GITHUB_OUTPUT": "outputs"}
        return subprocess.run(
            ["bash", "-eo", "pipefail", "-c", SCRIPT], env=environment, capture_output=True, text=True
        )

    return action


def test_annotations(action):
    done = action()
    assert (done.returncode, Path("outputs").read_text()) == (1, "exit-code=1\n")
    assert done.stdout.startswith("::error file=my jobs/a.yaml")


def test_sarif(action):
    assert action("--fail-on never", "out.sarif").returncode == 0
    assert "invalid-pod-value" in Path("out.sarif").read_text()


@pytest.mark.usefixtures("git")
def test_since(action):
    assert action(since="HEAD").returncode == 1
    commit()
    assert action(since="HEAD").returncode == 0


def test_inputs_are_not_shell_code(action):
    assert action("$(touch injected)").returncode == 2
    assert not Path("injected").exists()
