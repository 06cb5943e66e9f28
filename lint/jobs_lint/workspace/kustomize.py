"""What a repository's kustomizations may still change about a file. Nothing is built."""

import os
import re
from collections.abc import Callable, Iterable
from functools import partial
from typing import NamedTuple

from jobs_lint.errors import Unreadable
from jobs_lint.syntax.amendments import Amendments
from jobs_lint.syntax.documents import OpaqueTemplate, read
from jobs_lint.syntax.extents import split
from jobs_lint.syntax.nodes import Cause, Node
from jobs_lint.syntax.parser import BadYaml
from jobs_lint.syntax.source import Source
from jobs_lint.workspace.loading import Adjustment

_IDENTITY = ("apiVersion", "kind", "name")


class _Patch(NamedTuple):
    target: Node
    text: str
    names_its_object: bool  # as a strategic merge patch with no target does

    def may_change(self, kind: str, name: str) -> bool:
        if self.target:
            # These are regular expressions; one that is more than a word may match anything.
            wanted = ((self.target["kind"].text, kind), (self.target["name"].text, name))
            return all(actual in pattern or not re.fullmatch(r"[\w-]+", pattern) for pattern, actual in wanted)
        return "kind" not in self.text or (kind in self.text and (name in self.text or not self.names_its_object))


class _Kustomization(NamedTuple):
    folder: str
    root: Node
    patches: list[_Patch]
    components: list[str]


class Overlays:
    def __init__(self, paths: Iterable[str], open_file: Callable[[str], Source | None]) -> None:
        self._open = open_file
        self._patch_files: set[str] = set()
        self._by_folder: dict[str, _Kustomization] = {}
        self._users: dict[str, list[_Kustomization]] = {}
        for path in paths:
            try:
                if source := open_file(path):
                    for root in (read(extent).root for extent in split(source)):
                        self._add(os.path.dirname(os.path.abspath(path)), root)
            except (BadYaml, OpaqueTemplate, Unreadable):
                continue  # kustomize reports its own files

    def _add(self, folder: str, root: Node) -> None:
        def locate(name: Node) -> str:
            return os.path.normpath(os.path.join(folder, name.text))

        patches = []
        for field in ("patches", "patchesStrategicMerge", "patchesJson6902", "replacements", "transformers"):
            for item in root[field]:
                text = root.source.text[item.start : item.end]
                if (name := item if item.string else item["path"]) and "\n" not in name.text:
                    self._patch_files.add(locate(name))
                    text += source.text if (source := self._open(locate(name))) else ""
                patches.append(_Patch(item["target"], text.replace("~1", "/"), field.startswith("patches")))
        found = _Kustomization(folder, root, patches, [locate(name) for name in root["components"]])
        self._by_folder[folder] = found
        for name in (*root["resources"], *root["bases"], *root["components"]):
            self._users.setdefault(locate(name), []).append(found)

    def adjustment(self, path: str) -> Adjustment | None:
        """A function that makes unknown what is not final in this file's documents, if anything is not."""
        if (path := os.path.abspath(path)) in self._patch_files:
            return _as_patch
        above = {user.folder: user for user in self._users.get(path, [])}
        for one in (pending := list(above.values())):
            parts = [self._by_folder[folder] for folder in one.components if folder in self._by_folder]
            for user in (*self._users.get(one.folder, []), *parts):
                if user.folder not in above:
                    above[user.folder] = user
                    pending.append(user)
        return partial(_complete, list(above.values())) if above else None


def _as_patch(root: Node) -> Node:
    amendments = Amendments(Cause.PATCH)
    amendments.leave_all_open(root)
    amendments.forget(root["metadata"], "name")  # beside a `target`, any name will do
    return amendments.applied_to(root)


def _complete(overlays: list[_Kustomization], root: Node) -> Node:
    def sets(*fields: str) -> bool:
        return any(overlay.root[field] for overlay in overlays for field in fields)

    kind, metadata = root["kind"].text, root["metadata"]
    patches = [patch for overlay in overlays for patch in overlay.patches]
    text = " ".join(patch.text for patch in patches if patch.may_change(kind, metadata["name"].text))
    changed = set(re.findall(r"[\w-]+", text)).difference(_IDENTITY) | ({"image"} if sets("images") else set())
    amendments = Amendments(Cause.PATCH)
    for node in root.walk():
        for name in [name for name, entry in node.fields.items() if entry.text and _last_word(name) in changed]:
            amendments.forget(node, name)
    if sets("namePrefix", "nameSuffix") or re.search(r"metadata[./]name\b", text):
        amendments.forget(metadata, "name")
    if sets("namespace"):
        amendments.forget(metadata, "namespace")
    if sets("commonLabels", "labels"):
        amendments.leave_open(metadata["labels"])
        if metadata["labels"].absent:
            amendments.forget(metadata, "labels")
    if text:
        amendments.leave_all_open(root)
    return amendments.applied_to(root)


def _last_word(key: str) -> str:
    return key.rpartition("/")[2]
