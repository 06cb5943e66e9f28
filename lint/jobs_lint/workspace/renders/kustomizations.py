"""A kustomization, and all that it is made from."""

import os
import re
from collections.abc import Collection, Iterator
from functools import cached_property

from jobs_lint.syntax.nodes import Node
from jobs_lint.workspace.paths import display_path, git_root, is_within
from jobs_lint.workspace.renders import programs
from jobs_lint.workspace.renders.base import Render, first_root, source_of
from jobs_lint.workspace.walking import KUSTOMIZATIONS

_LISTS_OF_PATHS = (
    *("resources", "bases", "components", "patchesStrategicMerge"),
    *("crds", "configurations", "generators", "transformers", "validators"),
)
_LISTS_WITH_PATHS = ("patches", "patchesJson6902", "replacements")
_ADDRESS = r"(?i)(?:.*=)?\w+://|git::|[\w.-]+@[\w.-]+[:/]|github\.com[/:]"
_HOST_OR_FOLDER = r"(?:[\w-]+\.)+[a-z]+[/:]"


def kustomization_in(folder: str) -> str | None:
    paths = (os.path.join(folder, name) for name in KUSTOMIZATIONS)
    return next((display_path(path) for path in paths if os.path.isfile(path)), None)


class Layer:
    """One kustomization file."""

    def __init__(self, path: str) -> None:
        self.path, self.root = path, first_root(source_of(path))

    def locate(self, name: Node) -> str:
        """A generator's file may be written `KEY=path`."""
        return display_path(os.path.join(os.path.dirname(self.path), name.text.rpartition("=")[2]))

    @cached_property
    def names(self) -> list[Node]:
        """Each file, folder or address that it names."""
        return [name for name in self._names_and_inline_texts() if name.text and "\n" not in name.text]

    @cached_property
    def included(self) -> list[str]:
        """The kustomizations that it builds on."""
        return [path for name in self.names if (path := kustomization_in(self.locate(name)))]

    def _names_and_inline_texts(self) -> Iterator[Node]:
        root = self.root
        yield from (item for field in _LISTS_OF_PATHS for item in root[field])
        yield from (item["path"] for field in _LISTS_WITH_PATHS for item in root[field])
        yield root.get("openapi", "path")
        for generator in (*root["configMapGenerator"], *root["secretGenerator"]):
            yield from (*generator["files"], *generator["envs"], generator["env"])


class KustomizeRender(Render):
    program = "kustomize"

    def __init__(self, path: str, *, is_listed: bool) -> None:
        self.path, self.label, self.is_listed = path, os.path.dirname(path) or ".", is_listed

    @cached_property
    def layers(self) -> list[Layer]:
        """Its own first, and then those below it."""
        layers = [Layer(self.path)]
        seen = {os.path.realpath(self.path)}
        for layer in layers:
            for path in layer.included:
                if (real := os.path.realpath(path)) not in seen and is_within(path, self._top):
                    seen.add(real)
                    layers.append(Layer(path))
        return layers

    @cached_property
    def files(self) -> Collection[str]:
        named = (layer.locate(name) for layer in self.layers for name in layer.names)
        return [*(layer.path for layer in self.layers), *(path for path in named if not os.path.isdir(path))]

    def output(self) -> str:
        if obstacle := next(self._obstacles(), None):
            raise programs.NotRendered(obstacle)
        return programs.run(self.program, ["build", os.path.abspath(self.label)], {})

    def _obstacles(self) -> Iterator[str]:
        for layer in self.layers:
            for name in layer.names:
                if _is_remote(name.text, layer.locate(name)):
                    yield f"{layer.path} has a remote resource on line {name.source.line_at(name.start)}"
                elif not is_within(layer.locate(name), self._top):
                    yield f"{layer.path} names a path outside the repository"

    @cached_property
    def _top(self) -> str:
        return git_root(self.label) or os.path.abspath(os.sep)


def _is_remote(name: str, path: str) -> bool:
    """kustomize takes some names for an address even where such a folder exists."""
    return bool(re.match(_ADDRESS, name) or (re.match(_HOST_OR_FOLDER, name) and not os.path.exists(path)))
