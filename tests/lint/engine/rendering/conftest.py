import json
import os
import shutil

import pytest


@pytest.fixture
def _with_programs(git):
    missing = [program for program in ("helm", "kustomize") if not shutil.which(program)]
    if missing and "JOBS_LINT_MUST_RENDER" not in os.environ:
        pytest.skip(f"needs {' and '.join(missing)} on PATH")


@pytest.fixture
def report(run, _with_programs):
    def report(*arguments):
        code, out, errors = run("--render", "--format", "json", *arguments)
        assert code in (0, 1), errors
        return json.loads(out)

    return report


@pytest.fixture
def marked(report):
    """Each finding's rule and file, and the text that it marks there."""

    def text_of(finding):
        with open(finding["path"], encoding="utf-8") as stream:
            line = stream.read().split("\n")[finding["line"] - 1]
        return line[finding["column"] - 1 : finding["end_column"] - 1]

    return lambda *arguments: [(one["rule"], one["path"], text_of(one)) for one in report(*arguments)["findings"]]


@pytest.fixture
def reasons(report):
    return lambda *arguments: " | ".join(f"{one['path']}: {one['reason']}" for one in report(*arguments)["skipped"])
