"""Finds the files to check, as git sees them."""

import os
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from jobs_lint.errors import Unreadable
from jobs_lint.syntax.documents import TEMPLATE_SUFFIXES
from jobs_lint.workspace.paths import display_path, git_root

SUFFIXES = (".yaml", ".yml", ".json", *TEMPLATE_SUFFIXES)
KUSTOMIZATIONS = ("kustomization.yaml", "kustomization.yml", "Kustomization")
_NEVER_WALKED = frozenset({".git", ".hg", ".svn", ".tox", ".venv", "node_modules", "__pycache__"})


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
