"""A script's structure. Offsets are into its text, so one tree serves every pod that runs that text."""

from typing import NamedTuple, Union

Range = tuple[int, int]


class Literal(NamedTuple):
    range: Range
    is_quoted: bool


class Parameter(NamedTuple):
    """`$NAME`, `${NAME[subscript]}` or `${NAME<operator><operand>}`."""

    range: Range
    is_quoted: bool
    name: str
    subscript: str = ""
    operator: str = ""  # `length` for `${#NAME}`
    operand: "Word" = ()


class Arithmetic(NamedTuple):
    range: Range
    is_quoted: bool
    expression: "Word"


class Substitution(NamedTuple):
    range: Range
    is_quoted: bool
    body: "Block"


class Opaque(NamedTuple):
    """A piece of a word that is outside the subset, such as a glob."""

    range: Range
    is_quoted: bool


Piece = Literal | Parameter | Arithmetic | Substitution | Opaque
Word = tuple[Piece, ...]


class Assignment(NamedTuple):
    name: str
    value: Word | list[Word] | None  # a list for an array; None where it sets one element
    appends: bool = False


class Command(NamedTuple):
    assignments: list[Assignment]
    words: list[Word]
    outputs: tuple[Word, ...] = ()  # the files that it redirects to
    splits_words: bool = True  # false for `[[`


class Declaration(NamedTuple):
    """`export`, `local`, `declare`, `readonly` or `typeset`."""

    keyword: str
    items: list[Assignment | Word]


class Pipeline(NamedTuple):
    stages: "list[Statement]"


class Negation(NamedTuple):
    statement: "Statement"


class AndOr(NamedTuple):
    first: "Statement"
    rest: "list[tuple[str, Statement]]"  # each with its `&&` or `||`


class Background(NamedTuple):
    statement: "Statement"


class Block(NamedTuple):
    statements: "list[Statement]"


class Subshell(NamedTuple):
    body: Block


class If(NamedTuple):
    condition: Block
    then: Block
    otherwise: "Statement"


class Case(NamedTuple):
    subject: Word
    items: list[tuple[list[Word], Block]]


class Loop(NamedTuple):
    range: Range
    keyword: str  # `for`, `while` or `until`
    items: list[Word]
    condition: Block | None
    body: Block


class Function(NamedTuple):
    range: Range
    name: str
    body: "Statement"


class Unreadable(NamedTuple):
    """A statement outside the subset. It may set any variable that it names."""

    range: Range
    has_commands: bool = True  # false for `(( ... ))`


Statement = Union[  # noqa: UP007  (the members refer to it)
    Command, Declaration, Pipeline, Negation, AndOr, Background, Block, Subshell, If, Case, Loop, Function, Unreadable
]


class Parsed(NamedTuple):
    body: Block  # the statements before the first that the grammar refuses
    refused_at: int | None  # the offset of that one. The grammar also refuses some valid scripts.
