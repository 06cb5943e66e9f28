"""Expands a word: parameters, arithmetic, and splitting into fields."""

import re
from collections.abc import Callable

from jobs_lint.launch.shell import arithmetic
from jobs_lint.launch.shell.conditions import certain_text, matches
from jobs_lint.launch.shell.state import Array, State, Variable
from jobs_lint.launch.shell.tree import Arithmetic, Block, Literal, Parameter, Piece, Range, Substitution, Word
from jobs_lint.launch.values import UNKNOWN, Note, Part, Place, Value

_GLOB = re.compile(r"[*?]|\[.*\]")
_BRACES_OR_HOME = re.compile(r"\{[^{}]*(?:,|\.\.)[^{}]*\}|^~")
_LONGEST_TRIMMED = 256
_MOST_FIELDS = 2000
# The shell sets these itself, to values that cannot be known.
_OWN_VARIABLES = ("RANDOM", "PWD", "OLDPWD", "SECONDS", "PIPESTATUS", "LINENO", "BASH_SOURCE", "0")


class _Fields:
    """The fields of a word, while it is being expanded."""

    def __init__(self, *, splits: bool) -> None:
        self.splits = splits
        self.done: list[Value] = []
        self.parts: list[Part] | None = None  # None between two fields

    def add(self, parts: list[Part] | tuple[Part, ...], *, is_quoted: bool) -> None:
        if is_quoted or not self.splits:
            self.parts = [
                *(self.parts or ()),
                *(part._replace(may_split=False) if part.may_split else part for part in parts),
            ]
            return
        for part in parts:
            self._add_unquoted(part)

    def end_field(self) -> None:
        if self.parts is not None:
            self.done.append(Value(self.parts))
        self.parts = None

    def _add_unquoted(self, part: Part) -> None:
        if part.text is None or part.note is Note.UNEXPANDED:
            self.parts = [*(self.parts or ()), part._replace(may_split=part.text is None)]
            return
        for found in re.finditer(r"[ \t\n]+|([^ \t\n]+)", part.text):
            if not found[1]:
                self.end_field()
                continue
            piece = part.slice(*found.span())
            self.parts = [
                *(self.parts or ()),
                piece._replace(text=None, may_split=True) if _GLOB.search(found[1]) else piece,
            ]


class Expander:
    def __init__(self, script: Value, substitute: Callable[[Block, State], Value], *, is_templated: bool) -> None:
        """In a template, a variable that the manifest does not set may be filled in before the shell sees it."""
        self._script, self._substitute, self._is_templated = script, substitute, is_templated

    def fields(self, words: list[Word], state: State) -> list[Value]:
        fields = _Fields(splits=True)
        for word in words:
            start, end = (word[0].range[0], word[-1].range[1]) if word else (0, 0)
            unquoted = "".join(self._text(one) if type(one) is Literal and not one.is_quoted else "x" for one in word)
            if _BRACES_OR_HOME.search(unquoted) or (len(word) > 1 and _GLOB.search(unquoted)):
                self.string(word, state)  # for what it assigns
                fields.add([Part(None, self._place((start, end)))], is_quoted=False)
            else:
                self._expand(word, state, fields)
            fields.end_field()
        return fields.done if len(fields.done) <= _MOST_FIELDS else [*fields.done[:1], _ANY_WORDS]

    def string(self, word: Word, state: State) -> Value:
        """As in an assignment, where nothing is split."""
        fields = _Fields(splits=False)
        self._expand(word, state, fields)
        if (
            word
            and type(word[0]) is Literal
            and not word[0].is_quoted
            and re.search("(?:^|:)~", Value(fields.parts or ()).outline)
        ):
            return Value.of(None, self._place(word[0].range))
        return Value(fields.parts or ())

    def _expand(self, word: Word, state: State, fields: _Fields) -> None:
        for piece in word:
            if isinstance(piece, Literal):
                parts = self._script.parts_between(*piece.range)
                fields.add(parts or [Part("", self._place(piece.range))], is_quoted=piece.is_quoted)
            elif isinstance(piece, Parameter):
                self._parameter(piece, state, fields)
            else:
                self._add(self._computed(piece, state), piece, state, fields)

    def _add(self, value: Value, piece: Piece, state: State, fields: _Fields) -> None:
        has_own_separators = "IFS" in state.variables and fields.splits and not piece.is_quoted
        fields.add(Value.of(None, value.use).parts if has_own_separators else value.parts, is_quoted=piece.is_quoted)

    def _computed(self, piece: Piece, state: State) -> Value:
        place = self._place(piece.range)
        if isinstance(piece, Substitution):
            return Value(part._replace(use=place) for part in self._substitute(piece.body, state).parts)
        if isinstance(piece, Arithmetic):
            return self._arithmetic(piece, state)
        state.forget(re.findall(r"\$\{(\w+):?=", self._text(piece)))
        return Value.of(None, place)

    def _arithmetic(self, piece: Arithmetic, state: State) -> Value:
        expression = self.string(piece.expression, state)
        names = re.findall(r"[A-Za-z_]\w*", expression.outline)
        values = {name: _scalar(state.variables.get(name, UNKNOWN)) for name in names}
        result = arithmetic.evaluate(expression.text or "", lambda name: values[name].text)
        if arithmetic.may_assign(expression.outline):
            state.forget(names)
        is_assumed = any(value.noted(Note.ASSUMED) for value in (expression, *values.values()))
        text = None if result is None else str(result)
        return Value.of(text, self._place(piece.range), note=Note.ASSUMED if is_assumed else None)

    def _parameter(self, piece: Parameter, state: State, fields: _Fields) -> None:
        if (piece.name in ("@", "*") or piece.subscript in ("@", "*")) and piece.operator in ("", "length"):
            self._every_element(piece, state, fields)
            return
        value, operator = self._lookup(piece, state), piece.operator
        if operator.lstrip(":") in ("-", "=", "+"):
            self._with_alternative(value, piece, state, fields)
            return
        if operator.startswith(("#", "%")):
            value = _trimmed(value or Value(), operator, self.string(piece.operand, state), piece.operand)
        elif operator == "length":
            text = certain_text(value or Value())
            value = Value.of(str(len(text)) if text is not None and text.isascii() else None)
        self._add((value or Value()).through(piece.name, self._place(piece.range)), piece, state, fields)

    def _every_element(self, piece: Parameter, state: State, fields: _Fields) -> None:
        elements, place = _elements(piece.name, state), self._place(piece.range)
        if elements is None or (piece.operator == "length" and any(one.may_split for one in elements)):
            fields.add([Part(None, place)], is_quoted=False)
        elif piece.operator == "length":
            fields.add([Part(str(len(elements)), place)], is_quoted=True)
        else:
            is_joined = not fields.splits or (piece.is_quoted and "*" in (piece.name, piece.subscript))
            if is_joined:
                fields.add([], is_quoted=True)
            for index, element in enumerate(elements):
                if index and is_joined:
                    fields.add([Part(None if "IFS" in state.variables else " ", place)], is_quoted=True)
                elif index:
                    fields.end_field()
                value = element.through(piece.name, place)
                self._add(value, piece._replace(is_quoted=piece.is_quoted and not element.may_split), state, fields)

    def _with_alternative(self, value: Value | None, piece: Parameter, state: State, fields: _Fields) -> None:
        """`${NAME:-default}`, `${NAME:=default}` and `${NAME:+instead}`."""
        sign, place = piece.operator[-1], self._place(piece.range)
        is_assumed = value is not None and value.noted(Note.UNSET) is not None and len(value.parts) == 1
        if value is None or is_assumed:
            is_set: bool | None = False
        elif ":" not in piece.operator:
            is_set = None if value.text is None else True
        else:
            is_set = True if any(part.text for part in value.parts) else None if value.text is None else False
        if is_set is None or (is_assumed and sign == "+") or (sign == "+" and value and value.noted(Note.ASSUMED)):
            state.forget(re.findall(r"\$\{(\w+):?=", self._text(piece)))
            self._add(Value.of(None, place), piece, state, fields)
        elif is_set == (sign == "+") and sign != "=" and not is_assumed:
            fields.add([], is_quoted=piece.is_quoted)
            self._expand(piece.operand, state, fields)
        elif sign == "+":
            fields.add([], is_quoted=piece.is_quoted)
        elif is_set and value:
            self._add(value.through(piece.name, place), piece, state, fields)
        else:
            self._add(
                self._default(piece, state, is_assumed=is_assumed).through(piece.name, place), piece, state, fields
            )

    def _default(self, piece: Parameter, state: State, *, is_assumed: bool) -> Value:
        value = self.string(piece.operand, state)
        if is_assumed:
            has_quotes = not piece.is_quoted and any(one.is_quoted for one in piece.operand) and " " in value.outline
            parts = (part._replace(note=Note.ASSUMED) for part in value.parts or [Part("")])
            value = UNKNOWN if has_quotes and piece.operator[-1] == "-" else Value(parts)
        if piece.operator[-1] == "=":
            state.assign(piece.name, UNKNOWN if piece.subscript else value)
        return value

    def _lookup(self, piece: Parameter, state: State) -> Value | None:
        """None for what is certainly unset."""
        name = piece.name
        if name == "?":
            return Value.of(None if state.status.code is None or state.status.is_assumed else str(state.status.code))
        if name == "#":
            is_known = state.arguments is not None and not any(one.may_split for one in state.arguments)
            return Value.of(str(len(state.arguments or ())) if is_known else None)
        if name in _OWN_VARIABLES or name in ("@", "*") or piece.subscript in ("@", "*"):
            return UNKNOWN
        if name.isdecimal():
            return _element(state.arguments, int(name[:9]) - 1)
        if piece.subscript:
            index = piece.subscript.lstrip("$")
            number = (
                Value.of(index).number
                if piece.subscript.isdecimal()
                else _scalar(state.variables.get(index, UNKNOWN)).number
            )
            return UNKNOWN if number is None else _element(_elements(name, state), number)
        if name not in state.variables:
            return UNKNOWN if state.is_open or self._is_templated else Value.of(None, variable=name, note=Note.UNSET)
        variable = state.variables[name]
        return _element(variable, 0) if isinstance(variable, list) else variable

    def _place(self, range: Range) -> Place | None:
        return self._script.slice(range[0], max(range[1], range[0] + 1)).use

    def _text(self, piece: Piece) -> str:
        return self._script.outline[piece.range[0] : piece.range[1]]


_ANY_WORDS = Value([Part(None, may_split=True)])


def _scalar(variable: Variable) -> Value:
    return variable if isinstance(variable, Value) else UNKNOWN


def _elements(name: str, state: State) -> Array | None:
    if name in ("@", "*"):
        return state.arguments
    variable = state.variables.get(name, UNKNOWN)
    if isinstance(variable, Value):
        return None if variable.text is None else [variable]
    return variable or []


def _element(array: Array | None, index: int) -> Value | None:
    if array is None or index < 0 or any(one.may_split for one in array[: index + 1]):
        return UNKNOWN
    return array[index] if index < len(array) else None


def _trimmed(value: Value, operator: str, pattern: Value, pieces: Word) -> Value:
    """`${NAME#pattern}`, `##`, `%` and `%%`."""
    text, glob = value.text, certain_text(pattern)
    is_quoted_glob = any(piece.is_quoted for piece in pieces) and re.search(r"[*?]", glob or "")
    if text is None or glob is None or is_quoted_glob or len(text) > _LONGEST_TRIMMED or matches("", glob) is None:
        return UNKNOWN
    lengths = range(len(text) + 1)
    for length in reversed(lengths) if len(operator) == 2 else lengths:
        kept = (length, len(text)) if operator[0] == "#" else (0, len(text) - length)
        if matches(text[:length] if operator[0] == "#" else text[len(text) - length :], glob):
            note = Note.ASSUMED if value.noted(Note.ASSUMED) else None
            return Value.of(text[kept[0] : kept[1]], note=note)
    return value
