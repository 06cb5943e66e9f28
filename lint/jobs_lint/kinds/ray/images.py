"""What the tag of one of Ray's own images says."""

import re
from typing import NamedTuple

from jobs_lint.syntax.nodes import Node
from jobs_lint.targets import Release, undotted

# Mirrors keep the last two parts of the name.
_RAYS_OWN = r"(?:^|/)(?:rayproject|anyscale)/ray(?:-ml|-llm)?(?::([^@]*)|@|$)"


class RayImage(NamedTuple):
    release: Release | None  # None for a tag such as `nightly`
    python: str | None  # such as `3.11`; None if the tag does not say


def ray_image(image: Node) -> RayImage | None:
    """None for any other image."""
    found = re.search(_RAYS_OWN, image.text)
    if not found:
        return None
    tag = found[1] or ""
    release, python = re.match(r"\d{1,3}\.\d{1,3}\.\d{1,3}(?![^-.])", tag), re.search(r"-py(3)(\d+)", tag)
    return RayImage(undotted(release[0]) if release else None, ".".join(python.groups()) if python else None)
