"""What a controller or a webhook appends to a pod, without looking at what is there."""

from collections.abc import Mapping
from types import MappingProxyType
from typing import NamedTuple


class Additions(NamedTuple):
    containers: tuple[str, ...] = ()  # init containers too
    # Each volume, and where the main container gets it. The path is empty if it is unknown.
    mounts: Mapping[str, str] = MappingProxyType({})
