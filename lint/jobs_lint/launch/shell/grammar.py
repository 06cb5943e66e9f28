"""The shell's grammar, from tree-sitter. It is imported only once a container turns out to run a script."""

import re
from functools import cache

import tree_sitter_bash
from tree_sitter import Language, Node, Parser


def syntax_tree(text: str) -> Node:
    """Its byte offsets are offsets into `text`."""
    # The grammar takes an escaped blank for white space, where the shell takes it for a part of a word.
    plain = re.sub(r"\\.", lambda escape: "__" if escape[0][1] in " \t" else escape[0], text)
    return _parser().parse(re.sub(r"[^\t\n -~]", "x", plain).encode()).root_node


@cache
def _parser() -> Parser:
    return Parser(Language(tree_sitter_bash.language()))
