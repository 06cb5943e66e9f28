"""Turns the grammar's nodes for a word into its pieces."""

import re
from collections.abc import Callable, Iterator, Sequence

from tree_sitter import Node

from jobs_lint.launch.shell.tree import Arithmetic, Block, Literal, Opaque, Parameter, Piece, Substitution, Word

_QUOTINGS = ("string", "raw_string")
_EXPANSIONS = (
    *("simple_expansion", "expansion", "arithmetic_expansion", "command_substitution"),
    *("process_substitution", "ansi_c_string", "translated_string", "brace_expression"),
)
_ESCAPE, _ESCAPE_IN_QUOTES = re.compile(r"\\.", re.DOTALL), re.compile(r"""\\[$`"\\\n]""")
_PARAMETER = re.compile(r"\$\{(#(?=\w))?(\w+|[@*#?])(?:\[([@*]|\$?\w+)\])?(:?[-=+?]|##?|%%?|(?=\}))")
_MISSED_EXPANSION = re.compile(r"\$[\w{(@*#?!\0]|`")


class WordReader:
    def __init__(self, text: str, read_block: Callable[[Sequence[Node]], Block]) -> None:
        self._text, self._read_block = text, read_block

    def words(self, nodes: Sequence[Node]) -> list[Word]:
        """The grammar sometimes cuts one word in two, as at a `\\` that ends a line."""
        words: list[Word] = []
        end = -1
        for node in nodes:
            word = self.word(node)
            if end >= 0 and self._text[end : node.start_byte] in ("", "\\\n"):
                words[-1] += word
            else:
                words.append(word)
            end = node.end_byte
        return words

    def word(self, node: Node) -> Word:
        if not node.child_count and node.type not in _QUOTINGS and node.type not in _EXPANSIONS:
            return tuple(self._literals(node.start_byte, node.end_byte, is_quoted=False))
        return tuple(self._pieces(node.start_byte, node.end_byte, [node], is_quoted=False))

    def _pieces(self, start: int, end: int, nodes: Sequence[Node], *, is_quoted: bool) -> Iterator[Piece]:
        """All that lies between the quotations and expansions is taken from the text itself."""
        for node in _special_nodes(nodes, is_quoted=is_quoted):
            # A node can begin with the white space before it.
            begin = node.end_byte - len(self._text[node.start_byte : node.end_byte].lstrip())
            if start <= begin and node.end_byte <= end:
                yield from self._literals(start, begin, is_quoted=is_quoted)
                yield from self._special(node, begin, is_quoted=is_quoted)
                start = node.end_byte
        yield from self._literals(start, end, is_quoted=is_quoted)

    def _literals(self, start: int, end: int, *, is_quoted: bool) -> Iterator[Piece]:
        for escape in (_ESCAPE_IN_QUOTES if is_quoted else _ESCAPE).finditer(self._text, start, end):
            yield from self._literal(start, escape.start(), is_quoted=is_quoted)
            if escape[0] != "\\\n":
                yield Literal((escape.start() + 1, escape.end()), is_quoted=True)
            start = escape.end()
        yield from self._literal(start, end, is_quoted=is_quoted)

    def _literal(self, start: int, end: int, *, is_quoted: bool) -> Iterator[Piece]:
        if start < end:
            is_plain = not _MISSED_EXPANSION.search(self._text, start, end)
            yield Literal((start, end), is_quoted) if is_plain else Opaque((start, end), is_quoted)

    def _special(self, node: Node, start: int, *, is_quoted: bool) -> Iterator[Piece]:
        end, kind = node.end_byte, node.type
        if kind == "raw_string":
            yield Literal((start + 1, end - 1), is_quoted=True)
        elif kind == "string":
            pieces = list(self._pieces(start + 1, end - 1, node.children, is_quoted=True))
            yield from pieces or [Literal((start + 1, start + 1), is_quoted=True)]
        elif kind == "simple_expansion":
            yield from self._simple_parameter(start, end, is_quoted=is_quoted)
        elif kind == "expansion":
            yield self._parameter(node, start, is_quoted=is_quoted)
        elif kind == "arithmetic_expansion" and self._text.startswith("$((", start):
            expression = tuple(self._pieces(start + 3, end - 2, node.children, is_quoted=True))
            yield Arithmetic((start, end), is_quoted, expression)
        elif kind == "command_substitution":
            yield Substitution((start, end), is_quoted, self._read_block(node.children))
        else:
            yield Opaque((start, end), is_quoted)

    def _simple_parameter(self, start: int, end: int, *, is_quoted: bool) -> Iterator[Piece]:
        """`$12` is `$1` and a 2."""
        name = re.compile(r"[A-Za-z_]\w*(?![\w\0])|[\d@*#?]").match(self._text, start + 1)
        if not name or name.end() > end:
            yield Opaque((start, end), is_quoted)
            return
        yield Parameter((start, name.end()), is_quoted, name[0])
        yield from self._literals(name.end(), end, is_quoted=is_quoted)

    def _parameter(self, node: Node, start: int, *, is_quoted: bool) -> Piece:
        end = node.end_byte
        found = _PARAMETER.match(self._text, start, end)
        if not found or (found[1] and found[4]):
            return Opaque((start, end), is_quoted)
        # Double quotes around a pattern do not quote what is in it.
        operand_is_quoted = is_quoted and not found[4].startswith(("#", "%"))
        operand = tuple(self._pieces(found.end(), end - 1, node.children, is_quoted=operand_is_quoted))
        if any(isinstance(piece, Literal) and re.search("[\"']", self._text[slice(*piece.range)]) for piece in operand):
            return Opaque((start, end), is_quoted)  # the grammar did not see these quotes as quotes
        return Parameter((start, end), is_quoted, found[2], found[3] or "", "length" if found[1] else found[4], operand)


def _special_nodes(nodes: Sequence[Node], *, is_quoted: bool) -> Iterator[Node]:
    for node in nodes:
        if node.type in _EXPANSIONS or node.type == "string" or (node.type == "raw_string" and not is_quoted):
            yield node
        else:
            yield from _special_nodes(node.children, is_quoted=is_quoted)
