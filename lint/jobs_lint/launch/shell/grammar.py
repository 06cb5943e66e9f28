"""The shell's grammar, from tree-sitter. It is imported only once a container turns out to run a script."""

import re
from collections.abc import Iterator
from functools import cache

import tree_sitter_bash
from tree_sitter import Language, Node, Parser

_ESCAPE = re.compile(r"<<-? ?\\|(\\[^'\n])|\\.")
_END_OF_LINE = re.compile(rb"[ \t]*(?:#.*)?\n")
_MOST_PASSES = 3


def syntax_tree(text: str) -> Node:
    """Its byte offsets are offsets into `text`."""
    # The grammar cuts a word at some escapes, so it is shown plain characters instead.
    plain = _ESCAPE.sub(lambda escape: ".." if escape[1] else escape[0], text)
    source = bytearray(re.sub(r"[^\t\n -~]", "x", plain), "ascii")
    root = _parser().parse(bytes(source)).root_node
    for _ in range(_MOST_PASSES):
        ends = list(_missed_ends(root, source))
        if not ends:
            break
        for end in ends:
            source[end] = ord(";")
        root = _parser().parse(bytes(source)).root_node
    return root


def _missed_ends(root: Node, source: bytearray) -> Iterator[int]:
    """The grammar takes a line of several assignments for the prefixes of a command on the next line."""
    nodes = [root]
    while nodes:
        node = nodes.pop()
        children = node.named_children
        nodes += children
        if node.type in ("command", "variable_assignments", "ERROR"):
            ends = (child.end_byte for child in children if child.type == "variable_assignment")
            yield from (end for end in ends if end < node.end_byte and _END_OF_LINE.match(source, end))


@cache
def _parser() -> Parser:
    return Parser(Language(tree_sitter_bash.language()))
