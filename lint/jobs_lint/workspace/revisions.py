"""An earlier revision of the repository, written to a folder elsewhere. The work tree and the index are only read."""

import os
from collections.abc import Callable, Iterator
from contextlib import suppress
from io import BytesIO
from pathlib import PurePath
from typing import NamedTuple

from jobs_lint.errors import JobsLintError
from jobs_lint.wording import code
from jobs_lint.workspace.git import run_git
from jobs_lint.workspace.paths import is_within

_LINK_MODE = "120000"
_FILES_AT_ONCE = 500  # bounds the memory that their content takes
_FETCH_MORE = "fetch the history, with `fetch-depth: 0` on GitHub, `GIT_DEPTH: 0` on GitLab, or `git fetch --unshallow`"


class _File(NamedTuple):
    name: str
    blob: str
    is_link: bool


def merge_base(top: str, revision: str) -> str | None:
    """The commit that HEAD and a revision have in common. None if HEAD is meant and there is no commit yet."""
    head = _commit(top, "HEAD")
    if revision == "HEAD" and not head:
        return None
    is_shallow = _answer(top, "rev-parse", "--is-shallow-repository") == "true"
    if not (commit := _commit(top, revision)):
        advice = _FETCH_MORE if is_shallow else "check its name, or fetch it; a remote's branch is like `origin/main`"
        raise JobsLintError(f"--since: git knows no revision {code(revision)}; {advice}")
    if base := _answer(top, "merge-base", commit, head or commit):
        return base
    if is_shallow:
        raise JobsLintError(f"--since: this shallow clone lacks the merge base with {code(revision)}; {_FETCH_MORE}")
    raise JobsLintError(f"--since: HEAD has no history in common with {code(revision)}; name a branch that it is from")


def export(top: str, commit: str, into: str, is_wanted: Callable[[str], bool]) -> None:
    """Write a commit's files as they are stored, so that no filter or attribute of the repository's has a say."""
    os.makedirs(into, exist_ok=True)
    run_git(into, "init", "--quiet", "--template=")  # the top of a repository bounds every search
    files = [file for file in _files(top, commit) if file.is_link or is_wanted(file.name)]
    files.sort(key=lambda file: file.is_link)  # so that no file is written through a link
    for first in range(0, len(files), _FILES_AT_ONCE):
        batch = files[first : first + _FILES_AT_ONCE]
        for file, content in zip(batch, _contents(top, batch), strict=True):
            _write(os.path.join(into, file.name), content, into, is_link=file.is_link)


def _answer(top: str, *arguments: str) -> str:
    return run_git(top, *arguments)[0].decode().strip()


def _commit(top: str, revision: str) -> str:
    return _answer(top, "rev-parse", "--verify", "--quiet", "--end-of-options", f"{revision}^{{commit}}")


def _files(top: str, commit: str) -> Iterator[_File]:
    for row in os.fsdecode(run_git(top, "ls-tree", "-r", "-z", commit)[0]).split("\0")[:-1]:
        details, _, name = row.partition("\t")
        mode, kind, blob = details.split()
        # A made-up commit can hold any name. And all that is written here was tracked, so nothing may ignore it.
        if kind == "blob" and {"..", ".git", ".gitignore"}.isdisjoint(PurePath(name.lower()).parts):
            yield _File(name, blob, mode == _LINK_MODE)


def _contents(top: str, files: list[_File]) -> Iterator[bytes]:
    blobs = "".join(f"{file.blob}\n" for file in files)
    stream = BytesIO(run_git(top, "cat-file", "--batch", given=blobs.encode())[0])
    for file in files:
        size = stream.readline().split()[-1]
        if not size.isdigit():
            raise JobsLintError(f"--since: this clone lacks the earlier content of {file.name}; make a full clone")
        yield stream.read(int(size) + 1)[:-1]


def _write(path: str, content: bytes, into: str, *, is_link: bool) -> None:
    if is_link and not is_within(os.path.dirname(path), into):
        return
    os.makedirs(os.path.dirname(path), exist_ok=True)
    if is_link:
        with suppress(OSError):  # Windows allows links only to some users
            os.symlink(os.fsdecode(content), path)
        return
    with open(path, "wb") as stream:
        stream.write(content)
