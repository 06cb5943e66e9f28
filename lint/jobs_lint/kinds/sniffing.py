"""Tells from its text alone whether a file could be ours."""

import re
from collections.abc import Sequence

from jobs_lint.kinds.records import OBJECT_KEYS, ContentKind, KindRecord, Markers

# Between a key and its value, in YAML, in JSON and in JSON inside a string.
COLON = r"""\\?["']?\s{0,9}:\s{0,9}\\?["']?"""


class Sniffer:
    def __init__(self, kinds: Sequence[KindRecord], content_kinds: Sequence[ContentKind]) -> None:
        markers = [kind.markers or markers_by_name(kind.name) for kind in kinds]
        markers += [kind.markers for kind in content_kinds]
        self._words = _shortest_words(markers)
        self._patterns = _patterns(markers)
        self._of_content = list(dict.fromkeys(kind.markers for kind in content_kinds))

    def may_concern_us(self, text: str) -> bool:
        """A quick test that never says no to a file of ours."""
        lowered = text.lower()
        if not _has_a_word(lowered, self._words):
            return False
        if _has_keys(lowered, OBJECT_KEYS):
            return True
        has_content = any(_has_a_word(lowered, one.words) and _has_keys(lowered, one.keys) for one in self._of_content)
        return has_content or self.looks_like_ours(text)

    def looks_like_ours(self, text: str | bytes) -> bool:
        """A strict test, for what cannot be parsed or decoded."""
        if isinstance(text, bytes):
            return any(re.search(pattern.encode(), text) for pattern in self._patterns)
        return any(re.search(pattern, text) for pattern in self._patterns)


def markers_by_name(name: str) -> Markers:
    return Markers(words=(name.lower(),), entries=(("kind", re.escape(name)),))


def _has_a_word(lowered: str, words: Sequence[str]) -> bool:
    return any(word in lowered for word in words)


def _has_keys(lowered: str, groups: Sequence[Sequence[str]]) -> bool:
    return any(all(re.search(rf"""{key}\\?["']?\s*:""", lowered) for key in group) for group in groups)


def _shortest_words(markers: list[Markers]) -> list[str]:
    """With `job` among the words, a search for `jobset` would add nothing."""
    words = sorted({word for one in markers for word in one.words}, key=lambda word: (len(word), word))
    return [word for index, word in enumerate(words) if not any(shorter in word for shorter in words[:index])]


def _patterns(markers: list[Markers]) -> list[str]:
    """One pattern for each key, since `re` finds a word far faster than the start of an alternation."""
    values: dict[str, dict[str, None]] = {}
    for one in markers:
        for key, value in one.entries:
            values.setdefault(key, {})[value] = None
    return [f"{key}{COLON}(?:{'|'.join(choices)})" for key, choices in values.items()]
