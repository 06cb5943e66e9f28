"""Reads a script token by token, as bash does, for what the grammar's tree leaves out or gets wrong.

The grammar refuses some valid scripts and accepts some invalid ones. Here a fault is one that bash certainly
refuses, and whatever is doubtful ends the scan without one.
"""

import re
from dataclasses import dataclass, field
from functools import lru_cache
from typing import NamedTuple

_BLANKS = re.compile(r"(?:[ \t]|\\\n)*")
_COMMENT = re.compile(r"#[^\n]*")
_REDIRECTION = re.compile(r"&>>?|\d*(?:<<<|<<-?|<[&>]|>[>&|]|[<>](?!\())")
_OPERATOR = re.compile(r";;&|;;|;&|&&|\|\||\|&|[;&|()\n]")
_PLAIN = re.compile(r"""[^ \t\n;&|()<>\\'"`$]+""")
_ASSIGNMENT = re.compile(r"[\w\0]+(?:\[.*\])?\+?=")
_EMPTY_PARENTHESES = re.compile(r"[ \t]*\([ \t]*\)")
_QUOTED = {
    "$'": re.compile(r"\$'(?:[^'\\]|\\.)*'", re.DOTALL),
    "'": re.compile(r"'[^']*'"),
    "`": re.compile(r"`(?:[^`\\]|\\.)*`", re.DOTALL),
}
_JOINERS = ("&&", "||", "|", "|&")
_CASE_ENDS = (";;", ";&", ";;&")


class Token(NamedTuple):
    text: str
    start: int

    @property
    def end(self) -> int:
        return self.start + len(self.text)


class SyntaxFault(Exception):
    def __init__(self, token: Token, missing: str = "") -> None:
        self.token = token
        self.missing = missing  # what should follow it; empty if the token itself is out of place


@dataclass
class Scan:
    """What stands in a script, up to any fault. Here-documents and backquotes are passed over."""

    commands: list[list[Token]] = field(default_factory=list)  # simple ones, without their redirections
    keywords: list[Token] = field(default_factory=list)
    redirections: list[Token] = field(default_factory=list)  # and the `<(` of a process substitution
    arrays: list[Token] = field(default_factory=list)  # each `NAME=(`
    expansions: list[Token] = field(default_factory=list)  # each `${...}`
    comments: list[Token] = field(default_factory=list)
    fault: SyntaxFault | None = None


class _Doubt(Exception):
    pass


@lru_cache(maxsize=256)
def scan_script(text: str) -> Scan:
    scanner = _Scanner(text)
    try:
        scanner.script()
    except SyntaxFault as fault:
        scanner.found.fault = fault.with_traceback(None)
    except (_Doubt, RecursionError):
        pass
    return scanner.found


class _Scanner:
    def __init__(self, text: str) -> None:
        self.found = Scan()
        self._text, self._at = text, 0
        self._next: Token | None = None
        self._here_documents: list[tuple[str, bool]] = []  # the word that ends each, and whether tabs may precede it

    def script(self) -> None:
        self._statements()
        if self._peek().text:
            raise SyntaxFault(self._peek())

    # Statements

    def _statements(self) -> bool:
        """Up to a token that cannot begin one. False if there is none."""
        has_any = False
        while self._begins_statement(self._after_newlines()):
            has_any = True
            self._statement()
            while self._peek().text in _JOINERS:
                joiner = self._take()
                if not self._after_newlines().text:
                    raise SyntaxFault(joiner, "a command")
                self._statement()
            if self._peek().text not in (";", "&", "\n"):
                break
            self._take()
        return has_any

    @staticmethod
    def _begins_statement(token: Token) -> bool:
        is_closer = token.text in ("", "then", "elif", "else", "fi", "do", "done", "esac", "}")
        return token.text == "(" or not (is_closer or _OPERATOR.fullmatch(token.text))

    def _statement(self) -> None:
        first = self._peek()
        if first.text in ("!", "time"):
            self._take()
            if self._peek().text.startswith("-") or not self._begins_statement(self._peek()):
                raise _Doubt
            self._statement()
        elif first.text in _COMPOUNDS:
            self.found.keywords.append(self._take())
            _COMPOUNDS[first.text](self, first)
            while _REDIRECTION.fullmatch(self._peek().text):
                self._redirection()
        elif first.text == "coproc":
            raise _Doubt
        elif self._begins_statement(first):
            self._command()
        else:
            raise SyntaxFault(first)

    def _command(self) -> None:
        words: list[Token] = []
        while self._peek().text and not _OPERATOR.fullmatch(self._peek().text):
            if _REDIRECTION.fullmatch(self._peek().text):
                self._redirection()
            else:
                words.append(self._take())
        if self._peek().text == "(" and words and re.match(r"[\w\0]+\[|(?:let|eval|alias)$", words[0].text):
            raise _Doubt  # bash reads subscripts, and these commands' words, in a way of their own
        if self._peek().text == "(" and len(words) == 1 and _EMPTY_PARENTHESES.match(self._text, words[0].end):
            self._function_body(words[0])
        elif words:
            self.found.commands.append(words)

    def _redirection(self) -> None:
        operator = self._take()
        self.found.redirections.append(operator)
        target = self._peek().text
        if not target or _OPERATOR.fullmatch(target) or _REDIRECTION.fullmatch(target):
            raise SyntaxFault(operator, "a word")
        if operator.text.lstrip("0123456789") in ("<<", "<<-"):
            self._here_documents.append((re.sub(r"""['"\\]""", "", target), operator.text.endswith("-")))
        self._take()

    def _body(self, opener: Token, *closers: str) -> Token:
        """Statements, and the word that closes them."""
        if not self._statements() and self._peek().text:
            raise SyntaxFault(self._peek())
        return self._expect(opener, *closers)

    def _expect(self, opener: Token, *closers: str) -> Token:
        token = self._take()
        if not token.text:
            raise SyntaxFault(opener, f"`{closers[-1]}`")
        if token.text not in closers:
            raise SyntaxFault(token)
        return token

    def _if(self, opener: Token) -> None:
        clause = opener
        while clause.text in ("if", "elif"):
            self._body(clause, "then")
            clause = self._body(opener, "elif", "else", "fi")
        if clause.text == "else":
            self._body(opener, "fi")

    def _while(self, opener: Token) -> None:
        self._body(self._body(opener, "do"), "done")

    def _for(self, opener: Token) -> None:
        if self._take().text == "(":
            self._enclosed(opener, "(", ")")
        elif self._after_newlines().text == "in":
            while self._peek().text and not _OPERATOR.fullmatch(self._peek().text):
                self._take()
        if self._peek().text == ";":
            self._take()
        if self._after_newlines().text == "{":
            self._statement()
        else:
            self._body(self._expect(opener, "do"), "done")

    def _case(self, opener: Token) -> None:
        self._take()
        self._after_newlines()
        self._expect(opener, "in")
        while self._after_newlines().text not in ("esac", ""):
            if self._take().text == "(":
                self._take()
            while self._expect(opener, "|", ")").text == "|":
                self._take()
            self._statements()
            if self._peek().text not in _CASE_ENDS:
                break
            self._take()
        self._expect(opener, "esac")

    def _braces(self, opener: Token) -> None:
        self._body(opener, "}")

    def _parentheses(self, opener: Token) -> None:
        if self._text.startswith("((", opener.start):
            self._enclosed(opener, "(", ")")
        else:
            self._body(opener, ")")

    def _test(self, opener: Token) -> None:
        """Its operands have a grammar of their own, so only its end is looked for."""
        end = re.compile(r"(?<=[\s)])\]\](?![^\s;&|)<>])").search(self._text, self._at)
        if not end:
            raise SyntaxFault(opener, "`]]` after a space")
        if any(self._text.count(quote, self._at, end.start()) % 2 for quote in "\"'"):
            raise _Doubt
        self._at = end.end()

    def _function(self, _: Token) -> None:
        self._function_body(self._take())

    def _function_body(self, name: Token) -> None:
        if parentheses := _EMPTY_PARENTHESES.match(self._text, name.end):
            self._at, self._next = parentheses.end(), None
        if not self._after_newlines().text:
            raise SyntaxFault(name, "a body")
        self._statement()

    # Tokens

    def _peek(self) -> Token:
        """Its text is empty at the end of the script."""
        if self._next is None:
            self._next = self._token()
        return self._next

    def _take(self) -> Token:
        token, self._next = self._peek(), None
        return token

    def _after_newlines(self) -> Token:
        while self._peek().text == "\n":
            self._take()
        return self._peek()

    def _match(self, pattern: re.Pattern[str]) -> Token | None:
        found = pattern.match(self._text, self._at)
        if not found:
            return None
        self._at = found.end()
        return Token(found[0], found.start())

    def _token(self) -> Token:
        self._match(_BLANKS)
        if comment := self._match(_COMMENT):
            self.found.comments.append(comment)
        token = self._match(_REDIRECTION) or self._match(_OPERATOR) or self._word()
        if token.text == "\n":
            self._pass_here_documents()
        return token

    def _pass_here_documents(self) -> None:
        for word, allows_tabs in self._here_documents:
            indent = r"\t*" if allows_tabs else ""
            end = re.compile(rf"^{indent}{re.escape(word)}$", re.MULTILINE).search(self._text, self._at)
            if not end:  # bash takes the rest of the script for it, with a warning
                raise _Doubt
            self._at = end.end()
        self._here_documents = []

    # Words

    def _word(self) -> Token:
        start = self._at
        while self._match(_PLAIN) or self._quotation() or self._expansion() or self._parenthesised(start):
            pass
        word = Token(self._text[start : self._at], start)
        # A line may be continued straight after a keyword.
        return word._replace(text=re.sub(r"(?:\\\n)+\Z", "", word.text))

    def _quotation(self) -> bool:
        opener = next((one for one in ("$'", "'", '"') if self._text.startswith(one, self._at)), None)
        if opener == '"':
            self._double_quotes()
        elif opener:
            self._quoted(opener)
        return opener is not None

    def _quoted(self, opener: str) -> None:
        if not self._match(_QUOTED[opener]):
            raise SyntaxFault(Token(opener, self._at), "its closing quote")

    def _double_quotes(self) -> None:
        opener = self._step(1)
        while not self._text.startswith('"', self._at):
            if self._at >= len(self._text):
                raise SyntaxFault(opener, "its closing quote")
            if not self._expansion():
                self._at += 1
        self._at += 1

    def _step(self, length: int) -> Token:
        token = Token(self._text[self._at : self._at + length], self._at)
        self._at = token.end
        return token

    def _expansion(self) -> bool:
        """What is special inside double quotes too."""
        ahead = self._text[self._at : self._at + 3]
        if ahead == "$((":
            self._enclosed(self._step(2), "(", ")")
        elif ahead.startswith("$("):
            self._substitution(self._step(2))
        elif ahead.startswith("$["):
            self._enclosed(self._step(2), "[", "]")
        elif ahead.startswith("${"):
            opener = self._step(2)
            self._enclosed(opener, None, "}")
            self.found.expansions.append(Token(self._text[opener.start : self._at], opener.start))
        elif ahead.startswith("`"):
            self._quoted("`")
        elif ahead.startswith(("\\", "$$")):
            self._step(2)
        elif ahead.startswith("$"):
            self._step(1)
        else:
            return False
        return True

    def _parenthesised(self, word_start: int) -> bool:
        """A process substitution, an array or an extended pattern."""
        if self._text.startswith(("<(", ">("), self._at):
            self.found.redirections.append(self._step(2))
            self._substitution(self.found.redirections[-1])
            return True
        if not self._text.startswith("(", self._at):
            return False
        before = self._text[word_start : self._at]
        if _ASSIGNMENT.fullmatch(before):
            self.found.arrays.append(Token(before + self._step(1).text, word_start))
            self._array(self.found.arrays[-1])
            return True
        if re.search(r"(?:\$\{\w+\}|\\\$|\0)\Z", before) and not _EMPTY_PARENTHESES.match(self._text, self._at):
            raise _Doubt  # as in `${DOLLAR}(date)`, which is how a template keeps a `$` for the shell
        if before.endswith(("?", "*", "+", "@", "!")):
            self._enclosed(self._step(1), "(", ")")
            return True
        return False

    def _substitution(self, opener: Token) -> None:
        outer, self._here_documents = self._here_documents, []
        self._statements()
        self._expect(opener, ")")
        self._here_documents = outer + self._here_documents

    def _array(self, opener: Token) -> None:
        while self._after_newlines().text and not _OPERATOR.fullmatch(self._peek().text):
            self._take()
        if self._peek().text not in (")", ""):
            raise _Doubt  # a subscript may hold an operator
        self._expect(opener, ")")

    def _enclosed(self, opener: Token, opening: str | None, closing: str) -> None:
        """Passes over all up to the bracket that closes one that is open."""
        depth = 1
        while depth:
            if self._at >= len(self._text):
                raise SyntaxFault(opener, f"`{closing}`")
            if opening is None and self._text[self._at] == "'" and "'" not in self._text[self._at + 1 :]:
                raise _Doubt  # in "${name:-it's}", shells differ on whether that is a quote
            if not (self._quotation() or self._expansion()):
                character = self._step(1).text
                depth += (character == opening) - (character == closing)


_COMPOUNDS = {
    "if": _Scanner._if,
    "while": _Scanner._while,
    "until": _Scanner._while,
    "for": _Scanner._for,
    "select": _Scanner._for,
    "case": _Scanner._case,
    "{": _Scanner._braces,
    "(": _Scanner._parentheses,
    "[[": _Scanner._test,
    "function": _Scanner._function,
}
