"""Reads `.gitignore` files, for a walk that git cannot make."""

import os
from contextlib import suppress
from typing import TYPE_CHECKING, Any, NamedTuple

if TYPE_CHECKING:
    from pathspec import GitIgnoreSpec


class Ignores(NamedTuple):
    """The `.gitignore` files that hold in a folder, nearest first, each with the way down from it."""

    files: tuple[tuple[str, "GitIgnoreSpec"], ...] = ()

    def with_file_in(self, folder: str) -> "Ignores":
        path = os.path.join(folder, ".gitignore")
        if not os.path.isfile(path) or os.path.islink(path):
            return self
        return Ignores((("", _read(path)), *self.files))

    def below(self, subfolder: str) -> "Ignores":
        return Ignores(tuple((f"{way}{subfolder}/", spec) for way, spec in self.files))

    def cover(self, name: str) -> bool:
        """A folder's name ends in `/`."""
        for way, spec in self.files:
            if (verdict := spec.check_file(way + name).include) is not None:
                return verdict
        return False


def _read(path: str) -> "GitIgnoreSpec":
    """Like git, this passes over a malformed pattern, and a file that it may not read."""
    from pathspec import GitIgnoreSpec  # slow to import, and seldom needed

    patterns: list[Any] = []
    with suppress(OSError), open(path, encoding="utf-8-sig", errors="replace") as lines:
        for line in lines:
            with suppress(ValueError):
                patterns += GitIgnoreSpec.from_lines([line]).patterns
    return GitIgnoreSpec(patterns)
