"""Finds the files to check, as git sees them, and says what it could not look into."""

import os
from pathlib import PurePath

from jobs_lint.errors import Unreadable
from jobs_lint.syntax.documents import TEMPLATE_SUFFIXES
from jobs_lint.workspace import git
from jobs_lint.workspace.files import LeftOut
from jobs_lint.workspace.gitignore import Ignores
from jobs_lint.workspace.paths import display_path, git_root, is_within

SUFFIXES = (".yaml", ".yml", ".json", *TEMPLATE_SUFFIXES)
KUSTOMIZATIONS = ("kustomization.yaml", "kustomization.yml", "Kustomization")
# To ask whether patterns cover a folder's content, ask about a file of this name in it.
ANY_MANIFEST = "any-manifest.yaml"
_NEVER_WALKED = frozenset({".git", ".hg", ".svn", ".tox", ".venv", "node_modules", "__pycache__"})


class Walk:
    """What `walk` found, by display path."""

    def __init__(self, folder: str) -> None:
        self._folder, self._prefix = folder, display_path(folder)
        self._holds_working_folder = is_within(os.curdir, folder)
        self.files: set[str] = set()  # those that could hold a manifest
        self.gaps: dict[str, LeftOut | Unreadable] = {}  # folders that were not seen whole

    def add_file(self, name: str) -> None:
        if could_be_manifest(name):
            self.files.add(self._path(name))

    def add_repository(self, name: str) -> None:
        if os.path.exists(os.path.join(self._folder, name, ".git")):
            self.gaps[self._path(name)] = LeftOut("another git repository; name it to check it")
        else:
            self.gaps[self._path(name)] = LeftOut("a submodule that is not checked out")

    def add_folder_link(self, name: str) -> None:
        if not is_within(os.path.join(self._folder, name), self._folder):
            self.gaps[self._path(name)] = LeftOut("a link to a folder elsewhere; name it to check it")

    def add_unreadable(self, path: str, reason: str | None) -> None:
        self.gaps[path] = Unreadable(f"cannot list it: {reason}")

    def _path(self, name: str) -> str:
        if name == ".":  # git lists a submodule that is not checked out from inside it, too
            return self._prefix
        if self._prefix == ".":
            return name
        # Seen from a subfolder, `../sub/job.yaml` is `job.yaml`.
        path = f"{self._prefix}/{name}"
        return display_path(path) if self._holds_working_folder else path


def walk(folder: str) -> Walk:
    """A folder that is ignored was still asked for by name, so it is walked."""
    real = os.path.realpath(folder)
    if not (top := git_root(real)):
        return _walk_outside_git(folder)
    try:
        if real != top and git.ignores(folder, ANY_MANIFEST):
            return _walk_outside_git(folder, is_ignored=True)
        return _walk_with_git(folder)
    except git.GitFailed as failure:
        return _walk_in_place_of_git(folder, top, failure)


def _walk_with_git(folder: str) -> Walk:
    found, listing = Walk(folder), git.list_folder(folder)
    for name in listing.files:
        found.add_file(name)
    for name in listing.repositories:
        found.add_repository(name)
    for name in listing.folder_links:
        found.add_folder_link(name)
    for path, reason in listing.unreadable.items():
        found.add_unreadable(path, reason)
    return found


def _walk_outside_git(folder: str, *, is_ignored: bool = False) -> Walk:
    ignores = Ignores().with_file_in(folder)
    if ignores.cover(ANY_MANIFEST) and (is_ignored or not is_within(os.curdir, folder)):
        ignores = Ignores()
    found = Walk(folder)
    _scan(folder, ignores, found, enters_repositories=True)
    return found


def _walk_in_place_of_git(folder: str, top: str, failure: git.GitFailed) -> Walk:
    ignores, current = Ignores().with_file_in(top), top
    steps = PurePath(os.path.realpath(folder)).relative_to(top).parts
    for step in steps:
        current = os.path.join(current, step)
        ignores = ignores.below(step).with_file_in(current)
    if steps and ignores.cover(ANY_MANIFEST):
        return _walk_outside_git(folder, is_ignored=True)
    found = Walk(folder)
    if _scan(folder, ignores, found, enters_repositories=False):
        reason = f"what .gitignore covers was left out, even if it is tracked ({failure})"
        found.gaps[display_path(folder)] = LeftOut(reason)
    return found


def _scan(folder: str, ignores: Ignores, found: Walk, *, enters_repositories: bool) -> bool:
    """Returns whether anything was ignored that could be, or hold, a manifest."""
    has_ignored, pending = False, [("", ignores)]
    while pending:
        prefix, ignores = pending.pop()
        for entry in _entries(os.path.join(folder, prefix), found):
            name, is_folder = prefix + entry.name, entry.is_dir(follow_symlinks=False)
            if ignores.cover(f"{entry.name}/" if is_folder else entry.name):
                has_ignored |= is_folder or could_be_manifest(name)
            elif entry.is_symlink() and os.path.isdir(entry):
                found.add_folder_link(name)
            elif not is_folder:
                found.add_file(name)
            elif not enters_repositories and os.path.exists(os.path.join(entry, ".git")):
                found.add_repository(name)
            else:
                pending.append((f"{name}/", ignores.below(entry.name).with_file_in(entry.path)))
    return has_ignored


def _entries(folder: str, found: Walk) -> list[os.DirEntry[str]]:
    try:
        return [entry for entry in os.scandir(folder) if entry.name not in _NEVER_WALKED]
    except OSError as error:
        found.add_unreadable(display_path(folder), error.strerror)
        return []


def could_be_manifest(name: str) -> bool:
    return name.lower().endswith(SUFFIXES) or name.endswith(KUSTOMIZATIONS)
