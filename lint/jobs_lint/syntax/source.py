"""The text of one file, and positions in it."""

import codecs
import json
import re
from array import array
from bisect import bisect_right
from functools import cached_property

MIB = 2**20
MAX_FILE_BYTES = 256 * MIB


class Source:
    def __init__(self, path: str, text: str, encoding: str = "utf-8") -> None:
        self.path = path
        self.text = text
        self.encoding = encoding

    @classmethod
    def decode(cls, path: str, data: bytes) -> "Source":
        encoding = json.detect_encoding(data)
        text = data.decode(encoding)
        # Python would write UTF-16 back in this machine's byte order, not the file's.
        return cls(path, text, "utf-16-be-bom" if data.startswith(codecs.BOM_UTF16_BE) else encoding)

    def encode(self) -> bytes:
        if self.encoding == "utf-16-be-bom":
            return codecs.BOM_UTF16_BE + self.text.encode("utf-16-be")
        return self.text.encode(self.encoding)

    @cached_property
    def with_line_feeds(self) -> str:
        """The text with LF for each CR that ends a line by itself, so that a search for lines need know only LF."""
        return re.sub(r"\r(?!\n)", "\n", self.text) if "\r" in self.text else self.text

    @cached_property
    def _line_starts(self) -> "array[int]":
        starts = array("q", [0])
        starts.extend(match.end() for match in re.finditer(r"\r\n?|\n", self.text))
        return starts

    def position(self, offset: int) -> tuple[int, int]:
        """Line and column, both from 1."""
        line = bisect_right(self._line_starts, offset)
        return line, offset - self._line_starts[line - 1] + 1

    def offset(self, line: int, column: int) -> int:
        return self._line_starts[line - 1] + column - 1

    def line_at(self, offset: int) -> int:
        """Every object needs its line. Most start a clean file, which is spared the table of lines."""
        return self.position(offset)[0] if offset else 1

    def column(self, offset: int) -> int:
        """How many characters precede the offset on its line."""
        return self.position(offset)[1] - 1

    def line_span(self, offset: int) -> tuple[int, int]:
        """The start and end of the line around an offset, without its line break."""
        line = bisect_right(self._line_starts, offset)
        start = self._line_starts[line - 1]
        end = self._line_starts[line] if line < len(self._line_starts) else len(self.text)
        while end > start and self.text[end - 1] in "\r\n":
            end -= 1
        return start, end
