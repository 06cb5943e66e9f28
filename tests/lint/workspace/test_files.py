import os

import pytest

from jobs_lint import lint_paths
from tests.support import BAD_JOB, job

BOMB = "x0: &x0 [a]\n" + "".join(f"x{n}: &x{n} [{', '.join([f'*x{n - 1}'] * 9)}]\n" for n in range(1, 12))


def paths(*given):
    return sorted({finding.path for finding in lint_paths(given).findings})


@pytest.mark.parametrize("in_git", [True, False])
def test_gitignore(in_git, write, request):
    if in_git:
        request.getfixturevalue("git")
    for name in ("a.yaml", "build/b.yaml", "sub/c.yaml", "sub/keep.yaml", "notes.txt"):
        write(name, BAD_JOB)
    write(".gitignore", "!\nmalformed\\\nbuild/\n")
    write("sub/.gitignore", "*.yaml\n!keep.yaml\n")
    assert paths(".") == ["a.yaml", "sub/keep.yaml"]
    assert paths("build", "sub/c.yaml", "./notes.txt") == ["build/b.yaml", "notes.txt", "sub/c.yaml"]


def test_paths_are_relative_to_the_working_folder(write, monkeypatch):
    write("a.yaml", BAD_JOB)
    write("sub/b.yaml", BAD_JOB)
    monkeypatch.chdir("sub")
    assert paths("..", os.path.abspath("b.yaml")) == ["../a.yaml", "b.yaml"]


@pytest.mark.skipif(os.name != "posix", reason="needs FIFOs and links")
def test_odd_entries_are_skipped_not_waited_for(write):
    write("a.yaml", BAD_JOB)
    os.mkfifo("pipe.yaml")
    os.symlink(".", "loop")
    os.symlink("self.yaml", "self.yaml")
    result = lint_paths(".")
    assert [entry.path for entry in result.skipped] == ["pipe.yaml", "self.yaml"]
    assert (len(result.findings), result.failures) == (1, [])


def test_unreadable_file_fails_the_run_but_not_the_others(write, run):
    write("a.yaml", BAD_JOB)
    os.symlink("nowhere", "b.yaml")
    code, out, err = run("a.yaml", "b.yaml")
    assert (code, "invalid-pod-value" in out) == (2, True)
    assert "b.yaml was not checked: cannot read it" in err


@pytest.mark.parametrize(
    ("tail", "reason"),
    [
        ("x: " + "[" * 100_000, "nests deeper than 200"),
        (BOMB, "aliases expand to more than 500,000"),
        ("x0: &x0 []\n" + "".join(f"x{n}: &x{n} [*x{n - 1}]\n" for n in range(1, 300)), "aliases nest deeper"),
        ("#" * 2**24, "larger than 16 MiB"),
    ],
    ids=["depth", "aliases", "alias depth", "size"],
)
def test_document_past_a_limit(tail, reason, write, run):
    write("a.yaml", f"{job()}{tail}\n")
    write("b.yaml", BAD_JOB)
    code, out, err = run("--jobs=1")
    assert (code, "invalid-pod-value" in out) == (2, True)
    assert reason in err


def test_large_unrelated_file_is_ignored(write, run):
    write("data.json", '["job"' + ", 1" * 2**23 + "]")
    assert run("--jobs=1")[::2] == (0, "")


def test_file_past_the_limit(write, run):
    os.truncate(write("a.yaml", job()), 2**28 + 1)
    assert "larger than 256 MiB" in run("--jobs=1").err
