import errno
import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support import job
from tests.users import COMMAND, NOBODY, needs_posix, needs_root, run_unprivileged

BEFORE, AFTER = job("args: [3]"), job('args: ["3"]')

# Sends itself a signal just before, or just after, the first file is put in place.
INTERRUPTED = """
import os, signal, sys
from jobs_lint.__main__ import main
signal.signal(signal.SIGINT, signal.default_int_handler)
number, when, replace = int(sys.argv.pop()), sys.argv.pop(), os.replace
def interrupted(*paths):
    if when == "before":
        os.kill(os.getpid(), number)
    replace(*paths)
    os.kill(os.getpid(), number)
os.replace = interrupted
main()
"""


@needs_root
@pytest.mark.parametrize("is_privileged", [True, False])
def test_owner_stays(is_privileged, write, run):
    path = write("a.yaml", BEFORE)
    path.chmod(0o666)
    os.chown(path, NOBODY, NOBODY)
    (run if is_privileged else run_unprivileged)("--fix")
    assert (path.read_text(), path.stat().st_uid, path.stat().st_gid) == (AFTER, NOBODY, NOBODY)
    assert os.listdir() == ["a.yaml"]


def test_hard_links_stay(write, run):
    os.link(write("a.yaml", BEFORE), "copy.txt")
    run("--fix")
    assert Path("copy.txt").read_text() == AFTER


def test_fixed_file_is_newer(write, run):
    path = write("a.yaml", BEFORE)
    os.utime(path, (1, 1))
    run("--fix")
    assert path.stat().st_mtime > 1


def test_read_only_file_is_named_and_left(write, run):
    locked, other = write("a.yaml", BEFORE), write("b.yaml", BEFORE)
    locked.chmod(0o444)
    code, out, err = run("--fix")
    assert (code, locked.read_text(), other.read_text()) == (1, BEFORE, AFTER)
    assert (err, out.splitlines()[-1]) == ("a.yaml was not fixed: it is read-only\n", "1 fixed.")


@needs_root
def test_file_that_cannot_be_written_does_not_stop_the_others(write):
    theirs, other = write("a.yaml", BEFORE), write("b.yaml", BEFORE)
    theirs.chmod(0o644)
    os.chown(theirs, NOBODY, NOBODY)
    done = run_unprivileged("--fix")
    assert (done.returncode, theirs.read_text(), other.read_text()) == (2, BEFORE, AFTER)
    assert done.stderr == "jobs-lint: error: cannot write a.yaml: Permission denied\n"
    assert "a.yaml:14" in done.stdout


@needs_posix
def test_writable_file_in_a_read_only_folder(write):
    path = write("jobs/a.yaml", BEFORE)
    path.parent.chmod(0o555)
    done = run_unprivileged("--fix")
    path.parent.chmod(0o755)
    assert (done.returncode, path.read_text()) == (0, AFTER)


@needs_posix
@pytest.mark.parametrize("is_written_in_place", [True, False])
def test_write_that_runs_out_of_room_leaves_the_file_whole(is_written_in_place, write):
    import resource

    def limit_file_size():
        resource.setrlimit(resource.RLIMIT_FSIZE, (len(BEFORE), len(BEFORE)))

    path = write("jobs/a.yaml", BEFORE)
    if is_written_in_place:
        os.link(path, "copy.txt")
    environment = {**os.environ, "PYTHONDONTWRITEBYTECODE": "1"}
    done = subprocess.run([*COMMAND, "--fix"], capture_output=True, preexec_fn=limit_file_size, env=environment)
    assert (done.returncode, path.read_text(), os.listdir("jobs")) == (2, BEFORE, ["a.yaml"])
    assert f"cannot write jobs/a.yaml: {os.strerror(errno.EFBIG)}".encode() in done.stderr


@needs_posix
@pytest.mark.parametrize(
    ("in_git", "given"), [(False, "."), (True, "."), (True, "a.yaml"), (True, "jobs"), (True, "jobs/a.yaml")]
)
def test_no_fix_through_a_link_that_leaves(in_git, given, write, run, monkeypatch, request):
    outside = write("repo-other/a.yaml", BEFORE).absolute()
    os.mkdir("repo")
    monkeypatch.chdir("repo")
    if in_git:
        request.getfixturevalue("git")
    os.symlink(outside, "a.yaml")
    os.symlink(outside.parent, "jobs")
    code, _, err = run("--fix", given)
    assert (code, outside.read_text()) == (1, BEFORE)
    assert err.endswith("a.yaml was not fixed: a link leads out of the repository\n")


@needs_posix
def test_link_inside_the_repository_is_one_file_with_its_target(git, write, run):
    path = write("base/a.yaml", BEFORE)
    os.symlink(path, "a.yaml")
    assert (run("--fix").out.splitlines()[-1], path.read_text()) == ("1 fixed.", AFTER)


@needs_posix
def test_pipe_is_still_reported_after_fixes(write, run):
    reading, writing = os.pipe()
    os.write(writing, BEFORE.encode())
    os.close(writing)
    code, out, err = run("--fix", f"/dev/fd/{reading}", str(write("a.yaml", BEFORE)))
    os.close(reading)
    assert (code, f"fd/{reading}:14" in out, "it is not a regular file" in err) == (1, True, True)


@needs_posix
@pytest.mark.parametrize("when", ["before", "after"])
@pytest.mark.parametrize(("number", "code"), [(signal.SIGINT, 130), (signal.SIGTERM, -signal.SIGTERM)])
def test_signal_during_fixes_leaves_whole_files(number, code, when, write):
    write("a.yaml", BEFORE)
    write("b.yaml", BEFORE)
    done = subprocess.run([sys.executable, "-c", INTERRUPTED, "--fix", when, str(int(number))], capture_output=True)
    assert (done.returncode, done.stderr) == (code, b"")
    assert {path.name: path.read_text() for path in Path().iterdir()} == {"a.yaml": AFTER, "b.yaml": BEFORE}
