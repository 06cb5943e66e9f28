"""Expands a word: its parameters, arithmetic and command substitutions."""

import re

from jobs_lint.launch.programs import Status
from jobs_lint.launch.shell import arithmetic, parameters
from jobs_lint.launch.shell.builtins import NAME
from jobs_lint.launch.shell.conditions import certain_text
from jobs_lint.launch.shell.fields import GLOB, Fields
from jobs_lint.launch.shell.forgetting import forget_what_expanding_may_set
from jobs_lint.launch.shell.frames import Frame
from jobs_lint.launch.shell.parameters import EVERY
from jobs_lint.launch.shell.processes import substitute
from jobs_lint.launch.shell.state import State
from jobs_lint.launch.shell.tree import Arithmetic, Literal, Opaque, Parameter, Piece, Range, Substitution, Word
from jobs_lint.launch.values import UNKNOWN, Note, Part, Place, Value


class Expander:
    def __init__(self, frame: Frame, state: State) -> None:
        self._frame, self._state, self._count_size = frame, state, frame.host.count_size
        self.last_status = Status()  # of the last command substitution

    def fields(self, words: list[Word]) -> list[Value]:
        fields = Fields(self._count_size, splits=True)
        for word in words:
            if self._names_files(word) or _joins_a_list(word):
                self.string(word)  # for what it assigns
                fields.add([Part(None, self._place((word[0].range[0], word[-1].range[1])))], is_quoted=False)
            else:
                self._expand(word, fields)
            fields.end_field()
        return fields.as_words()

    def string(self, word: Word) -> Value:
        """As in an assignment, where nothing is split."""
        fields = Fields(self._count_size, splits=False)
        self._expand(word, fields)
        if re.search("(?:^|:)~", self._unquoted_text(word)):
            return Value.of(None, self._place(word[0].range))
        return fields.as_string()

    def pattern(self, word: Word) -> str | None:
        """None if it is unknown, or if a `*` or `?` in it may be quoted."""
        text = certain_text(self.string(word))
        is_plain = all(isinstance(piece, Literal | Parameter) and not self._has_quotes(piece) for piece in word)
        return text if is_plain or not re.search(r"[*?]", text or "") else None

    def joined(self, values: list[Value]) -> Value:
        fields = Fields(self._count_size, splits=False)
        fields.add((part for value in values for part in value.parts), is_quoted=True)
        return fields.as_string()

    def pass_over(self, word: Word) -> None:
        """For a word that may or may not be expanded."""
        for piece in word:
            if not isinstance(piece, Literal | Substitution):
                forget_what_expanding_may_set(self._text(piece), self._state)

    def has_braces(self, word: Word) -> bool:
        """As in `{a,b}` and `{1..3}`, which bash makes several words of."""
        inside = self._unquoted_text(word).partition("{")[2].rpartition("}")[0]
        return "," in inside or ".." in inside

    def _has_quotes(self, piece: Piece) -> bool:
        return piece.is_quoted or (isinstance(piece, Parameter) and any(map(self._has_quotes, piece.operand)))

    def _names_files(self, word: Word) -> bool:
        """Braces, a home folder, or a glob across several pieces."""
        text = self._unquoted_text(word)
        if self.has_braces(word) or text.startswith("~"):
            return True
        return len(word) > 1 and GLOB.search(text) is not None

    def _unquoted_text(self, word: Word) -> str:
        return "".join([self._text(one) if isinstance(one, Literal) and not one.is_quoted else "x" for one in word])

    def _expand(self, word: Word, fields: Fields) -> None:
        for piece in word:
            match piece:
                case Literal():
                    parts = self._frame.script.parts_between(*piece.range)
                    fields.add(parts or [Part("", self._place(piece.range))], is_quoted=piece.is_quoted)
                case Parameter():
                    self._parameter(piece, fields)
                case Arithmetic():
                    self._add(self._arithmetic(piece), piece, fields)
                case Substitution():
                    self._add(self._substitution(piece), piece, fields)
                case Opaque():
                    self._add_unknown(piece, fields)

    def _add(self, value: Value, piece: Piece, fields: Fields) -> None:
        if "IFS" in self._state.variables and fields.splits and not piece.is_quoted:
            value = Value.of(None, value.use)
        fields.add(value.parts, is_quoted=piece.is_quoted)
        if piece.is_quoted:
            fields.begin_field()

    def _add_unknown(self, piece: Piece, fields: Fields) -> None:
        self.pass_over((piece,))
        is_one_word = piece.is_quoted and "@" not in self._text(piece)
        fields.add([Part(None, self._place(piece.range))], is_quoted=is_one_word)

    def _substitution(self, piece: Substitution) -> Value:
        value, self.last_status = substitute(piece.body, self._frame, self._state)
        self._state.status = Status(None)  # shells differ on what `$?` is in the rest of the command
        return Value(part._replace(use=self._place(piece.range)) for part in value.parts)

    def _arithmetic(self, piece: Arithmetic) -> Value:
        expression = self.string(piece.expression)
        values = {name: parameters.scalar(name, self._state) for name in re.findall(NAME, expression.outline)}
        self._count_size(sum(len(value.parts) for value in values.values()))
        result = arithmetic.evaluate(expression.text or "", lambda name: values[name].text)
        if arithmetic.may_assign(expression.outline):
            self._state.forget(values)
        is_assumed = any(value.noted(Note.ASSUMED) for value in (expression, *values.values()))
        text = None if result is None else str(result)
        return Value.of(text, self._place(piece.range), note=Note.ASSUMED if is_assumed else None)

    def _parameter(self, piece: Parameter, fields: Fields) -> None:
        if piece.subscript or not piece.name.isidentifier():
            self._count_size(len(parameters.elements_of(piece.name if piece.subscript else "@", self._state) or ()))
        if piece.name in EVERY or piece.subscript in EVERY:
            self._every_element(piece, fields)
            return
        value = parameters.look_up(piece, self._state, is_templated=self._frame.host.is_templated)
        if value:
            self._count_size(len(value.parts) + len(value.outline))
        if piece.operator.endswith(("-", "=", "+")):
            self._with_alternative(value, piece, fields)
            return
        value = value or Value()
        if piece.operator == "length":
            value = parameters.length_of(value)
        elif piece.operator.startswith(("#", "%")):
            value = self._trimmed(value, piece)
        self._add_variable(value, piece, fields)

    def _trimmed(self, value: Value, piece: Parameter) -> Value:
        if not value.text:  # bash does not expand the pattern for an empty value
            self.pass_over(piece.operand)
            return UNKNOWN if value.text is None else value
        return parameters.trimmed(value, piece.operator, self.pattern(piece.operand))

    def _add_variable(self, value: Value, piece: Parameter, fields: Fields) -> None:
        self._add(value.through(piece.name, self._place(piece.range)), piece, fields)

    def _every_element(self, piece: Parameter, fields: Fields) -> None:
        """`$@`, `$*`, `${NAME[@]}` and `${NAME[*]}`."""
        elements, place = parameters.elements_of(piece.name, self._state), self._place(piece.range)
        is_joined = not fields.splits or (piece.is_quoted and "*" in (piece.name, piece.subscript))
        if piece.operator == "length":
            fields.add([Part(parameters.count_of(elements).text, place)], is_quoted=True)
        elif (
            elements is None
            or piece.operator
            or (is_joined and "IFS" in self._state.variables)
            or (is_joined and any(element.may_split for element in elements))
        ):
            self._add_unknown(piece, fields)
        elif is_joined:
            spaced = [value for element in elements for value in (Value.of(" ", place), element)]
            self._add_variable(self.joined(spaced[1:]), piece._replace(is_quoted=True), fields)
        else:
            for index, element in enumerate(elements):
                if index:
                    fields.end_field()
                self._add_variable(element, piece._replace(is_quoted=piece.is_quoted and not element.may_split), fields)

    def _with_alternative(self, value: Value | None, piece: Parameter, fields: Fields) -> None:
        """`${NAME:-default}`, `${NAME:=default}` and `${NAME:+instead}`."""
        is_assumed = value is not None and self._is_presumably_unset(value, piece)
        is_set = False if is_assumed else parameters.is_set(value, needs_text=":" in piece.operator)
        is_instead = piece.operator.endswith("+")
        if is_set is None or (is_instead and value and (is_assumed or value.noted(Note.ASSUMED))):
            self._add_unknown(piece, fields)
        elif is_instead:
            self._expand(piece.operand if is_set else (), fields)
            if piece.is_quoted:
                fields.begin_field()
        elif is_set and value:
            self._add_variable(value, piece, fields)
        else:
            self._default(piece, fields, is_assumed=is_assumed)

    def _is_presumably_unset(self, value: Value, piece: Parameter) -> bool:
        """Whether it is, unless the image sets it."""
        is_never_set = len(value.parts) == 1 and value.parts[0].note is Note.UNSET
        if ":" not in piece.operator:  # a copy of such a variable is set, and empty
            return is_never_set and piece.name.isidentifier() and piece.name not in self._state.variables
        return is_never_set or (value.text == "" and value.noted(Note.ASSUMED) is not None)

    def _default(self, piece: Parameter, fields: Fields, *, is_assumed: bool) -> None:
        place = self._place(piece.range)

        def mark(part: Part) -> Part:
            note = Note.ASSUMED if is_assumed and part.note is not Note.UNEXPANDED else part.note
            return Part(part.text, part.written, place, part.variable or piece.name, note)

        if piece.operator.endswith("="):
            value = Value(map(mark, self.string(piece.operand).parts or [Part("")]))
            self._state.assign(piece.name, UNKNOWN if piece.subscript else value)
            self._add(value, piece, fields)
        elif "IFS" in self._state.variables or self._unquoted_text(piece.operand).startswith("~"):
            self._add(Value(map(mark, self.string(piece.operand).parts)), piece, fields)
        else:
            with fields.marking(mark):
                self._expand(piece.operand, fields)
                if piece.is_quoted or not fields.splits:
                    fields.begin_field()

    def _place(self, range: Range) -> Place | None:
        return self._frame.script.slice(range[0], max(range[1], range[0] + 1)).use

    def _text(self, piece: Piece) -> str:
        self._count_size(piece.range[1] - piece.range[0])
        return self._frame.script.outline[slice(*piece.range)]


def _joins_a_list(word: Word) -> bool:
    """As in `a"$@"`, where much depends on which elements are empty."""
    return len(word) > 1 and any(map(_is_a_list, word))


def _is_a_list(piece: Piece) -> bool:
    if not isinstance(piece, Parameter) or piece.operator == "length":
        return False
    signs = (piece.name, piece.subscript)
    return "@" in signs or ("*" in signs and not piece.is_quoted)
