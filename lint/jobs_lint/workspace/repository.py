"""Finds the other objects that a rule asks about, reading as little of the repository as it can.

The answer depends on the repository alone and not on which files a run was given, so the hook, a full run and
every worker process agree.
"""

import os
from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cache, cached_property, lru_cache
from itertools import islice

from jobs_lint.errors import Unreadable
from jobs_lint.kinds.registry import Registry, built_in_kinds
from jobs_lint.syntax.documents import OpaqueTemplate
from jobs_lint.syntax.extents import Extent, holds_oversized_document, split, split_block
from jobs_lint.syntax.parser import BadYaml
from jobs_lint.syntax.source import Source
from jobs_lint.targets import Targets
from jobs_lint.views.base import Resource
from jobs_lint.workspace.files import (
    KUSTOMIZATIONS,
    SUFFIXES,
    NotAFile,
    display_path,
    files_under,
    git_root,
    read_bytes,
)
from jobs_lint.workspace.kustomize import Overlays
from jobs_lint.workspace.loading import Adjustment, load

# One look-up parses no more than this, which keeps a run linear however names repeat.
_MOST_DOCUMENTS = 50
_MARKS = b"!\"#$%&'()*+,/:;<=>?@[\\]^`{|}~"
_SPACES = bytes.maketrans(_MARKS, b" " * len(_MARKS))

Place = tuple[Source | str, int, int]  # a source or its path, and a document's offsets


def _words(text: str) -> set[bytes]:
    return set(text.encode(errors="replace").translate(_SPACES).split())


class _Index:
    """Which documents each word occurs in."""

    def __init__(self, sources: Iterable[tuple[Source | str, Source]]) -> None:
        self._places: list[Place] = []
        self._postings: dict[bytes, list[int]] = {}
        for handle, source in sources:
            for extent in split(source):
                number = len(self._places)
                self._places.append((handle, extent.start, extent.end))
                for word in _words(extent.text):
                    self._postings.setdefault(word, []).append(number)
        self.find = lru_cache(maxsize=256)(self._find)

    def _find(self, words: tuple[str, ...]) -> list[Place]:
        rarest, *others = sorted((self._postings.get(word, []) for word in _words(" ".join(words))), key=len) or [[]]
        shared = (n for n in rarest if all(other[(at := bisect_left(other, n)) : at + 1] == [n] for other in others))
        return [self._places[number] for number in islice(shared, _MOST_DOCUMENTS)]


class Repository:
    def __init__(self, given: Sequence[str], registry: Registry, targets_for: Callable[[str], Targets]) -> None:
        self._given, self.registry, self._targets_for = given, registry, targets_for
        self._trees: dict[str | None, _Tree] = {}
        self._root_of = cache(git_root)
        self._file_index = lru_cache(maxsize=4)(lambda source: _Index([(source, source)]))
        self._objects = lru_cache(maxsize=128)(self._load)
        self._open = lru_cache(maxsize=16)(open_quietly)

    def scopes(self, source: Source, words: tuple[str, ...]) -> Iterator[Iterable[Resource]]:
        yield self._resources(self._file_index(source).find(words))
        tree = self._tree(source.path)
        yield self._elsewhere(tree.folder_index(os.path.dirname(source.path)), source, words)
        yield self._elsewhere(tree.index, source, words)

    def _elsewhere(self, index: _Index, source: Source, words: tuple[str, ...]) -> Iterator[Resource]:
        return self._resources(place for place in index.find(words) if place[0] != source.path)

    def adjustment(self, path: str) -> Adjustment | None:
        return self._tree(path).overlays(os.path.dirname(path)).adjustment(path)

    def _tree(self, path: str) -> "_Tree":
        root = self._root_of(os.path.dirname(path))
        if root not in self._trees:
            self._trees[root] = _Tree([root] if root else self._given, in_git=bool(root))
        return self._trees[root]

    def _resources(self, places: Iterable[Place]) -> Iterator[Resource]:
        for handle, start, end in places:
            if source := self._open(handle) if isinstance(handle, str) else handle:
                yield from self._objects(Extent(source, start, end))

    def _load(self, extent: Extent) -> list[Resource]:
        path = extent.source.path
        try:
            loaded = load(extent, self.registry, self._targets_for(path), self, self.adjustment(path))
        except (BadYaml, OpaqueTemplate, Unreadable):
            return []  # reported when that file itself is checked
        blocks = [] if extent.embedded else [block for text in loaded.strings for block in split_block(text)]
        return loaded.resources + [resource for block in blocks for resource in self._load(block)]


class _Tree:
    """The files of one git repository or, outside git, those under the paths given."""

    def __init__(self, roots: Sequence[str], *, in_git: bool) -> None:
        self._roots, self._in_git = roots, in_git
        self.folder_index = cache(lambda folder: _index(self._files_in(folder)))
        self.overlays = cache(self._overlays)
        self._overlays_of = cache(lambda paths: Overlays(paths, open_quietly))

    @cached_property
    def _by_folder(self) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        for root in self._roots:
            with suppress(Unreadable):
                for path in files_under(root) if os.path.isdir(root) else [display_path(root)]:
                    found.setdefault(os.path.dirname(path), []).append(path)
        return found

    @cached_property
    def index(self) -> _Index:
        return _index(sorted({path for paths in self._by_folder.values() for path in paths}))

    @cached_property
    def _kustomizations(self) -> frozenset[str]:
        return frozenset(path for paths in self._by_folder.values() for path in paths if path.endswith(KUSTOMIZATIONS))

    def _overlays(self, folder: str) -> Overlays:
        # Outside git, a patch given by itself still has its kustomization beside it or just above.
        near = (os.path.join(folder, up, name) for up in ("", "..") for name in KUSTOMIZATIONS if not self._in_git)
        extra = {display_path(path) for path in near if os.path.isfile(path)} - self._kustomizations
        return self._overlays_of(self._kustomizations | extra if extra else self._kustomizations)

    def _files_in(self, folder: str) -> list[str]:
        if self._in_git:
            return self._by_folder.get(folder, [])
        try:
            names = sorted(os.listdir(folder or "."))
        except OSError:
            return []
        return [f"{folder}/{name}" if folder else name for name in names if name.endswith(SUFFIXES)]


def _index(paths: Iterable[str]) -> _Index:
    sources = (open_quietly(path) for path in paths)
    return _Index((one.path, one) for one in sources if one and _may_be_context(one.text))


def _may_be_context(text: str) -> bool:
    return ("kind" in text and built_in_kinds().sniffer.may_concern_us(text)) or "istio" in text


def open_quietly(path: str) -> Source | None:
    try:
        data = read_bytes(path)
        return None if holds_oversized_document(data) else Source.decode(path, data)
    except (Unreadable, NotAFile, UnicodeError):
        return None
