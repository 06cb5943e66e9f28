"""Several reports in one run, `--statistics` and `--no-baseline`."""

import json
from pathlib import Path

import pytest

from tests.support import BAD_JOB, job

STARTS = {"json": '{"version"', "sarif": '{\n  "$schema"', "github": "::error", "text": "error[", "junit": "<?xml"}


def format_of(report):
    return next(name for name, start in STARTS.items() if report.startswith(start))


@pytest.mark.parametrize(
    ("flags", "terminal", "files"),
    [
        ("--format json --output a --format sarif --output b", "text", {"a": "json", "b": "sarif"}),
        ("--output a --format json --output b --format junit", "text", {"a": "json", "b": "junit"}),
        ("--format sarif --output a --format github", "github", {"a": "sarif"}),
        ("--format github --format sarif --output a", "github", {"a": "sarif"}),
        ("--output a --format json --format github", "github", {"a": "json"}),
        ("--format github --format json", "json", {}),
        ("--output a", "text", {"a": "text"}),
    ],
)
def test_each_report_goes_to_its_own_place(write, run, flags, terminal, files):
    write("job.yaml", BAD_JOB)
    assert format_of(run(*flags.split()).out) == terminal
    assert {name: format_of(Path(name).read_text()) for name in files} == files


@pytest.mark.parametrize(
    ("flags", "complaint"),
    [
        ("--format json --output a --output b", "give each --output a --format"),
        ("--format json --output a --format sarif --output ./a", "the same file twice"),
        ("--format json --output a --format sarif --output job.yaml", "would replace job.yaml"),
        ("--statistics --format sarif", "give --format sarif an --output"),
        ("--no-baseline --baseline a", "cannot go with --baseline"),
    ],
)
def test_conflict(write, run, flags, complaint):
    write("job.yaml", BAD_JOB)
    code, _, errors = run(*flags.split())
    assert (code, complaint in errors, Path("a").exists()) == (2, True, False)


def test_statistics(write, run):
    write("job.yaml", job("args: [1, 2]\ncolour: blue"))
    code, out, _ = run("--statistics", "--format=json", "--output=full.json")
    assert (code, [line.split()[:2] for line in out.splitlines()[:3]]) == (
        1,
        [["2", "wrong-type"], ["1", "unknown-field"], ["3", "errors"]],
    )
    assert len(json.loads(Path("full.json").read_text())["findings"]) == 3
    assert json.loads(run("--statistics", "--format=json").out) == [
        {"rule": "wrong-type", "count": 2, "fixable": 2},
        {"rule": "unknown-field", "count": 1, "fixable": 0},
    ]


def test_no_baseline(write, run):
    write("job.yaml", BAD_JOB)
    run("--write-baseline", "old.json")
    write(".jobs-lint.yaml", "baseline: old.json")
    assert (run().code, run("--no-baseline").code) == (0, 1)
