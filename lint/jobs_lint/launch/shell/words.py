"""Turns the grammar's nodes for a word into its pieces."""

import re
from collections.abc import Callable, Iterator, Sequence

from tree_sitter import Node

from jobs_lint.launch.shell.tree import Arithmetic, Block, Literal, Opaque, Parameter, Piece, Substitution, Word

_EXPANSIONS = (
    *("expansion", "arithmetic_expansion", "command_substitution"),
    *("process_substitution", "ansi_c_string", "translated_string", "brace_expression"),
)
_PARAMETER = re.compile(r"\$\{(#(?=\w))?(\w+|[@*#?])(?:\[([@*]|\$?\w+)\])?(:?[-=+?]|##?|%%?|(?=\}))")
# `$12` is `$1` and a 2. A name that runs into a placeholder or over the end of a line is not read.
_SIMPLE_PARAMETER = r"\$(?P<name>[A-Za-z_][A-Za-z0-9_]*(?![A-Za-z0-9_\0]|\\\n\w)|[0-9@*#?])"
_OTHER_EXPANSION = r"(?P<other>\$(?:[$!-]|[A-Za-z_\0](?:[\w\0]|\\\n)*|[{(\[].*)|`.*)"
_UNQUOTED = re.compile(rf"(?s)\\.|{_SIMPLE_PARAMETER}|{_OTHER_EXPANSION}")
_QUOTED = re.compile(rf"""(?s)\\[$`"\\\n]|{_SIMPLE_PARAMETER}|{_OTHER_EXPANSION}""")


class WordReader:
    def __init__(self, text: str, read_block: Callable[[Sequence[Node]], Block]) -> None:
        self._text, self._read_block = text, read_block

    def words(self, nodes: Sequence[Node]) -> list[Word]:
        """The grammar sometimes cuts one word in two, as at a `\\` that ends a line."""
        groups: list[list[Node]] = []
        for node in nodes:
            if groups and self.touch(groups[-1][-1], node):
                groups[-1].append(node)
            else:
                groups.append([node])
        return [self.word(*group) for group in groups]

    def word(self, *nodes: Node) -> Word:
        return tuple(self._pieces(nodes[0].start_byte, nodes[-1].end_byte, nodes, is_quoted=False))

    def touch(self, first: Node, second: Node) -> bool:
        return not self._text[first.end_byte : second.start_byte].replace("\\\n", "")

    def _pieces(self, start: int, end: int, nodes: Sequence[Node], *, is_quoted: bool) -> Iterator[Piece]:
        """All that lies between the quotations and expansions is taken from the text itself."""
        for node in _special_nodes(nodes, is_quoted=is_quoted):
            # A node can begin with the white space before it.
            begin = node.end_byte - len(self._text[node.start_byte : node.end_byte].lstrip())
            if start <= begin and node.end_byte <= end:
                yield from self._plain(start, begin, is_quoted=is_quoted)
                yield from self._special(node, begin, is_quoted=is_quoted)
                start = node.end_byte
        yield from self._plain(start, end, is_quoted=is_quoted)

    def _plain(self, start: int, end: int, *, is_quoted: bool) -> Iterator[Piece]:
        """Text with escapes and `$NAME` in it. Any other expansion is one that the grammar missed."""
        for found in (_QUOTED if is_quoted else _UNQUOTED).finditer(self._text, start, end):
            if start < found.start():
                yield Literal((start, found.start()), is_quoted)
            if found["name"]:
                yield Parameter(found.span(), is_quoted, found["name"])
            elif found["other"]:
                yield Opaque(found.span(), is_quoted)
            elif found[0] != "\\\n":
                yield Literal((found.start() + 1, found.end()), is_quoted=True)
            start = found.end()
        if start < end:
            yield Literal((start, end), is_quoted)

    def _special(self, node: Node, start: int, *, is_quoted: bool) -> Iterator[Piece]:
        end, kind = node.end_byte, node.type
        if kind == "raw_string":
            yield Literal((start + 1, end - 1), is_quoted=True)
        elif kind == "string":
            pieces = list(self._pieces(start + 1, end - 1, node.children, is_quoted=True))
            yield from pieces or [Literal((start + 1, start + 1), is_quoted=True)]
        elif kind == "expansion":
            yield self._parameter(node, start, is_quoted=is_quoted)
        elif self._text.startswith("$((", start) and self._text.endswith("))", start, end):
            # Inside `${...}`, the grammar takes it for a command substitution.
            expression = tuple(self._pieces(start + 3, end - 2, node.children, is_quoted=True))
            yield Arithmetic((start, end), is_quoted, expression)
        elif kind == "command_substitution":
            yield Substitution((start, end), is_quoted, self._read_block(node.children))
        else:
            yield Opaque((start, end), is_quoted)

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
