"""The patterns of `exclude` and of overrides."""

import os
from collections.abc import Iterable
from fnmatch import fnmatchcase


def matches(path: str, patterns: Iterable[str]) -> bool:
    """Whether a pattern names the path or a folder above it. One without a slash matches at any depth."""
    path = path.replace(os.sep, "/")
    for pattern in patterns:
        bare = pattern.removeprefix("./").strip("/")
        floating = "/" not in pattern.rstrip("/")
        forms = {bare, bare.replace("**/", ""), *([f"*/{bare}"] if floating else [])}
        if bare in ("", ".") or any(fnmatchcase(path, form) or fnmatchcase(path, f"{form}/*") for form in forms):
            return True
    return False
