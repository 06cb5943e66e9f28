"""Finds the files to check, as git sees them, and reads them."""

import os
import stat
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, BinaryIO

from jobs_lint.errors import JobsLintError, Unreadable
from jobs_lint.syntax.documents import TEMPLATE_SUFFIXES
from jobs_lint.syntax.extents import holds_oversized_document
from jobs_lint.syntax.source import MAX_FILE_BYTES, MIB, Source

SUFFIXES = (".yaml", ".yml", ".json", *TEMPLATE_SUFFIXES)
KUSTOMIZATIONS = ("kustomization.yaml", "kustomization.yml", "Kustomization")
_NEVER_WALKED = frozenset({".git", ".hg", ".svn", ".tox", ".venv", "node_modules", "__pycache__"})
_TOO_LARGE = f"it is larger than {MAX_FILE_BYTES // MIB} MiB"


class NotAFile(Exception):
    """A FIFO, a device or a link that leads nowhere, met on a walk."""


def display_path(path: str) -> str:
    """Relative to the working folder, with `/`."""
    try:
        return os.path.relpath(path).replace(os.sep, "/")
    except ValueError:  # on another Windows drive
        return os.path.abspath(path).replace(os.sep, "/")


def git_root(folder: str) -> str | None:
    folder = os.path.abspath(folder)
    while not os.path.exists(os.path.join(folder, ".git")):
        if folder == (folder := os.path.dirname(folder)):
            return None
    return folder


def files_under(folder: str) -> list[str]:
    """The display paths of the files in a folder that could hold a manifest."""
    # A folder that git ignores was still asked for by name, so it is walked.
    names = (git_root(folder) and _git_files(folder)) or _walk(folder, "", [])
    prefix = display_path(folder)
    wanted = {name for name in names if name.lower().endswith(SUFFIXES) or name.endswith(KUSTOMIZATIONS)}
    if prefix == ".":
        return sorted(wanted)
    # Seen from a subfolder, `../sub/job.yaml` is `job.yaml`.
    above = prefix.strip("./") == "" or os.getcwd().startswith(os.path.abspath(folder))
    return sorted(display_path(f"{prefix}/{name}") if above else f"{prefix}/{name}" for name in wanted)


def _git_files(folder: str) -> list[str]:
    import subprocess  # the hook is handed its files, and starts faster without this

    # fsmonitor names a program to run, and the repository may be a stranger's.
    command = ["git", "-c", "core.fsmonitor=false", "ls-files", "-z", "--cached", "--others", "--exclude-standard"]
    # Inside a hook these hold paths relative to the top of the work tree.
    environment = {key: value for key, value in os.environ.items() if key not in ("GIT_DIR", "GIT_INDEX_FILE")}
    try:
        listed = subprocess.run(command, cwd=folder, env=environment, capture_output=True, check=True).stdout
    except (OSError, subprocess.CalledProcessError):
        return []
    return os.fsdecode(listed).split("\0")[:-1]


def _walk(root: str, prefix: str, ignores: list[tuple[str, Any]]) -> Iterator[str]:
    try:
        entries = list(os.scandir(os.path.join(root, prefix)))
    except OSError as error:
        raise Unreadable(f"cannot list {display_path(os.path.join(root, prefix))}: {error.strerror}") from None
    for entry in entries:
        if entry.name == ".gitignore" and entry.is_file(follow_symlinks=False):
            ignores = [(prefix, _read_gitignore(entry.path)), *ignores]
    for entry in entries:
        is_folder = entry.is_dir(follow_symlinks=False)
        name = prefix + entry.name + "/" * is_folder
        verdicts = (spec.check_file(name.removeprefix(base)).include for base, spec in ignores)
        if entry.name in _NEVER_WALKED or next((verdict for verdict in verdicts if verdict is not None), False):
            continue
        yield from _walk(root, name, ignores) if is_folder else [name]


def _read_gitignore(path: str) -> Any:
    from pathspec import GitIgnoreSpec

    patterns: list[Any] = []
    with open(path, encoding="utf-8-sig", errors="replace") as lines:
        for line in lines:
            with suppress(ValueError):  # git passes over a malformed pattern too
                patterns += GitIgnoreSpec.from_lines([line]).patterns
    return GitIgnoreSpec(patterns)


def read_bytes(path: str, *, named: bool = False) -> bytes:
    """Read a file. Only one that the user `named` may be a pipe, as in `jobs-lint <(helm template .)`."""
    try:
        status = os.stat(path)
    except OSError as error:
        if os.path.islink(path) and not named:
            raise NotAFile("a symbolic link that leads to no file") from None
        if isinstance(error, FileNotFoundError) and not named:
            return b""  # git still lists a file that was deleted
        raise Unreadable(f"cannot read it: {error.strerror}") from None
    if not named and not stat.S_ISREG(status.st_mode):
        raise NotAFile("not a regular file")
    if status.st_size > MAX_FILE_BYTES:
        raise Unreadable(_TOO_LARGE)
    try:
        with open(path, "rb", buffering=0 if status.st_size else -1) as stream:
            return stream.read() if status.st_size else read_stream(stream)
    except OSError as error:
        raise Unreadable(f"cannot read it: {error.strerror}") from None


def open_quietly(path: str) -> Source | None:
    """For a file that is only context. If it cannot be read, that is said when it is checked itself."""
    try:
        data = read_bytes(path)
        return None if holds_oversized_document(data) else Source.decode(path, data)
    except (Unreadable, NotAFile, UnicodeError):
        return None


def read_stream(stream: BinaryIO) -> bytes:
    data = stream.read(MAX_FILE_BYTES + 1)
    if len(data) > MAX_FILE_BYTES:
        raise Unreadable(_TOO_LARGE)
    return data


def write_atomically(path: str, data: bytes) -> None:
    real = os.path.realpath(path)
    draft = f"{real}.{os.getpid()}.tmp"
    try:
        with open(draft, "xb") as stream:
            try:
                if os.path.exists(real):
                    os.chmod(draft, stat.S_IMODE(os.stat(real).st_mode))
                stream.write(data)
                stream.close()
                os.replace(draft, real)
            except BaseException:
                os.unlink(draft)
                raise
    except OSError as error:
        raise JobsLintError(f"cannot write {path}: {error.strerror}") from None
