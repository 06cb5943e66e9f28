"""Writes a file so that only its content changes, and tells which files a fix must leave alone."""

import os
import signal
import stat
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import PurePath

from jobs_lint.errors import JobsLintError
from jobs_lint.workspace.paths import git_root, is_within

_ANY_WRITE_PERMISSION = stat.S_IWUSR | stat.S_IWGRP | stat.S_IWOTH


class WriteGuard:
    def __init__(self, given: Sequence[str]) -> None:
        """Outside git, the paths that were `given` stand for the repository."""
        self._given = {PurePath(os.path.realpath(path)) for path in given}

    def objection_to(self, path: str) -> str | None:
        if not os.path.isfile(path):
            return "it is not a regular file"
        if not self._stays_inside(path):
            return "a link leads out of the repository"
        if not os.stat(path).st_mode & _ANY_WRITE_PERMISSION:  # root could write it all the same
            return "it is read-only"
        return None

    def _stays_inside(self, path: str) -> bool:
        real = PurePath(os.path.realpath(path))
        if top := git_root(os.path.dirname(path)):
            return is_within(path, top) and not is_within(path, os.path.join(top, ".git"))
        return not self._given.isdisjoint([real, *real.parents])


def write_file(path: str, data: bytes) -> None:
    """Atomic, unless a new file could not be all that the old one was."""
    real = os.path.realpath(path)
    try:
        if not os.path.isfile(real):
            with open(path, "wb") as stream:
                stream.write(data)
            return
        with _signals_held():
            if not _replace(real, data):
                _overwrite(real, data)
    except OSError as error:
        raise JobsLintError(f"cannot write {path}: {error.strerror}") from None


def _replace(path: str, data: bytes) -> bool:
    """False, with nothing changed, if that would cost the file its owner or other names, or the folder forbids it."""
    from tempfile import mkstemp

    if os.stat(path).st_nlink > 1 or not os.access(path, os.W_OK):
        return False
    try:
        descriptor, draft = mkstemp(prefix=".jobs-lint-", suffix=".tmp", dir=os.path.dirname(path))
    except OSError:
        return False
    try:
        with open(descriptor, "wb") as stream:
            stream.write(data)
        return _take_place_of(path, draft)
    finally:
        with suppress(FileNotFoundError):
            os.unlink(draft)


def _take_place_of(path: str, draft: str) -> bool:
    from shutil import copystat

    status = os.stat(path)
    try:
        if hasattr(os, "chown"):
            os.chown(draft, status.st_uid, status.st_gid)
        copystat(path, draft)  # the mode, and on Linux the access control list
        os.utime(draft)  # it copies the times too
        os.replace(draft, path)
    except OSError:
        return False
    return True


def _overwrite(path: str, data: bytes) -> None:
    with open(path, "rb") as stream:
        before = stream.read()
    try:
        _write_over(path, data)
    except OSError:
        _write_over(path, before)  # it fits on a full disk, since its space was never given up
        raise


def _write_over(path: str, data: bytes) -> None:
    with open(path, "r+b") as stream:
        stream.write(data)
        stream.truncate()


@contextmanager
def _signals_held() -> Iterator[None]:
    """Ctrl-C or a time-out takes effect once the file is whole, and leaves no draft behind."""
    if not hasattr(signal, "pthread_sigmask"):
        yield
        return
    before = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT, signal.SIGTERM, signal.SIGHUP})
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)
