"""Asks git what is in a folder."""

import os
import re
from typing import NamedTuple

from jobs_lint.workspace.paths import display_path, git_root

_SUBMODULE_MODE, _LINK_MODE = "160000", "120000"
_UNTRACKED = "? "
# They hold paths relative to the top of the work tree, and would send git there from any other repository.
_SET_FOR_A_HOOK = ("GIT_DIR", "GIT_INDEX_FILE", "GIT_WORK_TREE")
_CLOSED_FOLDER = re.compile(r"(?m)^warning: could not open directory '(.*)': (.*)")


class GitFailed(Exception):
    """git is not installed, or refuses the repository, as it does one that belongs to another user."""


class Listing(NamedTuple):
    """Names are relative to the folder that was listed."""

    files: list[str]  # links too
    repositories: list[str]  # submodules and nested clones, which git does not enter
    folder_links: list[str]
    unreadable: dict[str, str]  # folders, by display path, with the reason


def list_folder(folder: str) -> Listing:
    """What is tracked, or is not ignored."""
    listed, warnings = _git(folder, "ls-files", "-z", "-t", "--stage", "--cached", "--others", "--exclude-standard")
    listing = Listing([], [], [], {})
    for row in listed.split("\0")[:-1]:
        mode, name = _mode_and_name(row)
        if mode == _SUBMODULE_MODE or name.endswith("/"):
            listing.repositories.append(name.rstrip("/"))
        elif mode in (_LINK_MODE, None) and os.path.isdir(os.path.join(folder, name)):
            listing.folder_links.append(name)
        else:
            listing.files.append(name)
    for name, reason in _CLOSED_FOLDER.findall(warnings):
        top = git_root(os.path.realpath(folder)) or folder
        listing.unreadable[display_path(os.path.join(top, name))] = reason
    return listing


def untracked(folder: str) -> set[str]:
    names = _git(folder, "ls-files", "-z", "--others", "--exclude-standard")[0].split("\0")[:-1]
    return {display_path(os.path.join(folder, name)) for name in names}


def ignores(folder: str, name: str) -> bool:
    """Whether a file of this name would be ignored in the folder."""
    return bool(_git(folder, "check-ignore", "--no-index", name)[0])


def _mode_and_name(row: str) -> tuple[str | None, str]:
    """A row is `? NAME`, or `TAG MODE HASH STAGE<tab>NAME` for what is tracked."""
    if row.startswith(_UNTRACKED):
        return None, row.removeprefix(_UNTRACKED)
    details, _, name = row.partition("\t")
    return details.split()[1], name


def _git(folder: str, *arguments: str) -> tuple[str, str]:
    output, messages = run_git(folder, *arguments)
    return os.fsdecode(output), messages


def run_git(folder: str, *arguments: str, given: bytes = b"") -> tuple[bytes, str]:
    """Standard output and standard error. A plain "no", exit code 1, is no failure."""
    import subprocess  # the hook is handed its files, and starts faster without this

    # fsmonitor names a program to run, and the repository may be a stranger's.
    command = ["git", "-c", "core.fsmonitor=false", *arguments]
    environment = {key: value for key, value in os.environ.items() if key not in _SET_FOR_A_HOOK}
    try:
        done = subprocess.run(command, cwd=folder, env=environment | {"LC_ALL": "C"}, input=given, capture_output=True)
    except OSError as error:
        raise GitFailed(f"cannot start git: {error.strerror}") from None
    messages = os.fsdecode(done.stderr)
    if done.returncode not in (0, 1):
        complaint = messages.strip().partition("\n")[0].removeprefix("fatal: ")
        raise GitFailed(f"git: {complaint or f'exit code {done.returncode}'}")
    return done.stdout, messages
