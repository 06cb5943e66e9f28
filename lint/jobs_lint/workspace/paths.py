"""Where a path is, and how reports spell it."""

import os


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
