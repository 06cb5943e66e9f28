"""Follows a script's statements. Where a condition is unknown it follows both paths, and keeps what they agree on."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from functools import partial
from typing import Protocol

from jobs_lint.launch.programs import Circumstances, Program, Status, Trace
from jobs_lint.launch.shell import tree
from jobs_lint.launch.shell.builtins import BUILTINS, NAME
from jobs_lint.launch.shell.conditions import certain_text, matches
from jobs_lint.launch.shell.declarations import assigned_value, declare
from jobs_lint.launch.shell.expansion import Expander
from jobs_lint.launch.shell.state import State, Variable, either
from jobs_lint.launch.shell.tree import Block, Parsed, Statement
from jobs_lint.launch.values import HOLE, UNKNOWN, Environment, Note, Value

_MAY_SET_ANYTHING = r"(?<![\w./$-])(?:source|eval|\.)\s|\bexport\s+[\"']?[$`]"


class Host(Protocol):
    """What a shell needs of the container that it runs in."""

    trace: Trace
    is_templated: bool
    has_failed: bool  # the program whose failure is being followed has run

    def count_step(self) -> None: ...

    def nested(self) -> AbstractContextManager[None]: ...

    def start(self, words: list[Value], environment: Environment, circumstances: Circumstances) -> Status: ...

    def sourced(self, shell: Value, path: Value, circumstances: Circumstances) -> tuple[Value, Parsed] | None: ...

    def parse(self, text: Value) -> Parsed: ...


class Shell:
    """One shell process."""

    def __init__(self, program: Value, host: Host, circumstances: Circumstances) -> None:
        self._program, self._host, self._circumstances = program, host, circumstances._replace(has_shell=True)
        self._script = Value()
        self._functions: dict[str, tuple[Value, Statement]] = {}
        self._locals: list[dict[str, Variable]] = []  # for each function that is running, what its locals hide
        self._exits: list[Status] = []
        self._returns: list[State] = []
        self._is_tested = False  # in a condition, where `set -e` does not hold
        self._may_have_jumped = False  # by a `return` or `break` on another path
        self._may_have_exited = False
        self._has_trap = False

    def run(self, text: Value, parsed: Parsed, state: State) -> Status:
        self._whole_script(text, parsed, state)
        return Status(None) if self._has_trap else self._final_status(state)

    def _final_status(self, state: State) -> Status:
        return either([*self._exits, *([] if state.has_ended else [state.status])] or [Status(None)])

    def _whole_script(self, text: Value, parsed: Parsed, state: State) -> None:
        with self._setting(_script=text):
            self._run(parsed.body, state)
        if parsed.refused_at is not None:
            state.forget_everything()
            state.status = Status(None)

    @contextmanager
    def _setting(self, **attributes: object) -> Iterator[None]:
        before = {name: getattr(self, name) for name in attributes}
        vars(self).update(attributes)
        try:
            yield
        finally:
            vars(self).update(before)

    @property
    def _expander(self) -> Expander:
        return Expander(self._script, self._substitute, is_templated=self._host.is_templated)

    def _run(self, statement: Statement, state: State) -> None:
        if state.has_ended:
            return
        self._host.count_step()
        match statement:
            case tree.Block(statements):
                if not statements:
                    state.status = Status()
                for inner in statements:
                    self._run(inner, state)
            case tree.Command():
                self._command(statement, state)
                self._exit_on_failure(state)
            case tree.Declaration():
                self._declaration(statement, state)
            case tree.Pipeline(stages):
                self._pipeline(stages, state)
                self._exit_on_failure(state)
            case tree.Subshell(body):
                state.status = self._in_subshell(body, state)
                self._exit_on_failure(state)
            case tree.Background(inner):
                self._in_subshell(inner, state, is_background=True)
                state.status = Status()
            case tree.Negation(inner):
                self._test(inner, state)
                outcome = _outcome(state.status)
                state.status = Status(None if outcome is None else int(outcome), state.status.decided_by)
            case tree.AndOr():
                self._and_or(statement, state)
            case tree.If(condition, then, otherwise):
                self._test(condition, state)
                self._choose(_outcome(state.status), partial(self._run, then), partial(self._run, otherwise), state)
            case tree.Case(subject, items):
                self._case(certain_text(self._expander.string(subject, state)), items, state)
            case tree.Loop():
                self._loop(statement, state)
            case tree.Function(name, body):
                self._functions[name] = self._script, body if self._is_certain else tree.Unreadable((0, 0))
                state.status = Status()
            case tree.Unreadable(range):
                self._forget_what_may_change(range, state)
                state.status = Status(None)

    # Choices and loops

    def _test(self, statement: Statement, state: State) -> None:
        with self._setting(_is_tested=True):
            self._run(statement, state)

    def _choose(
        self, outcome: bool | None, then: Callable[[State], None], otherwise: Callable[[State], None], state: State
    ) -> None:
        if outcome is not None:
            (then if outcome else otherwise)(state)
            return
        first, second = state.copy(), state.copy()
        with self._setting(_circumstances=self._circumstances._replace(is_certain=False)):
            then(first)
            otherwise(second)
        state.become([first, second])

    def _and_or(self, statement: tree.AndOr, state: State) -> None:
        self._test(statement.first, state)
        stopped_early: list[State] = []
        for index, (operator, inner) in enumerate(statement.rest, 1):
            run = partial(self._run if index == len(statement.rest) else self._test, inner)
            outcome = _outcome(state.status)
            if operator == "&&" and state.status.is_assumed and not state.has_ended:
                stopped_early.append(state.copy())  # the program may yet have failed
                run(state)
            elif operator == "&&":
                self._choose(outcome, run, _having_failed, state)
            else:
                self._choose(outcome, _having_succeeded, run, state)
        if stopped_early and not state.has_ended:
            status = state.status
            state.become([state.copy(), *stopped_early])
            state.status = status._replace(is_assumed=status.code == 0)

    def _case(self, subject: str | None, items: Sequence[tuple[list[tree.Word], Block]], state: State) -> None:
        if not items:
            state.status = Status()
            return
        self._host.count_step()
        patterns, body = items[0]
        outcomes = [self._matches(subject, pattern, state) for pattern in patterns]
        outcome = True if True in outcomes else None if None in outcomes else False
        with self._host.nested():
            self._choose(outcome, partial(self._run, body), partial(self._case, subject, items[1:]), state)

    def _matches(self, subject: str | None, pattern: tree.Word, state: State) -> bool | None:
        text = certain_text(self._expander.string(pattern, state))
        if text is None or (any(piece.is_quoted for piece in pattern) and re.search(r"[*?]", text)):
            return None
        return True if text == "*" else None if subject is None else matches(subject, text)

    def _loop(self, loop: tree.Loop, state: State) -> None:
        """One round stands for all. What any round may set is unknown in it, and afterwards."""
        items = self._expander.fields(loop.items, state)
        self._forget_what_may_change(loop.range, state)
        once = state.copy()
        with self._setting(_may_have_jumped=self._may_have_jumped):
            if loop.condition is None:
                is_entered = True if any(not item.may_split for item in items) else None
            else:
                self._test(loop.condition, once)
                outcome = _outcome(once.status)
                is_entered = None if outcome is None else outcome == (loop.keyword == "while")
            self._choose(is_entered, partial(self._run, loop.body), _having_succeeded, once)
        state.become([state.copy(), once])
        state.status = Status(None)

    def _forget_what_may_change(self, range: tree.Range, state: State) -> None:
        text = self._script.outline[range[0] : range[1]]
        named = set(re.findall(rf"(?<![\w$])(?<!\$\{{){NAME}", text)) | set(re.findall(r"\$\{(\w+):?=", text))
        if not text or re.search(_MAY_SET_ANYTHING, text) or not named.isdisjoint(self._functions):
            state.forget_everything()
        state.forget(named)
        if not named.isdisjoint(("shift", "set")):
            state.arguments = None
        if not named.isdisjoint(("cd", "pushd", "popd")):
            state.folder = None

    # Other processes

    def _in_subshell(self, statement: Statement, state: State, **changes: bool) -> Status:
        inner, circumstances = state.copy(), self._circumstances._replace(**changes)  # type: ignore[arg-type]
        with self._setting(
            _circumstances=circumstances,
            _exits=[],
            _returns=[],
            _functions=dict(self._functions),
            _may_have_exited=self._may_have_exited,
            _may_have_jumped=self._may_have_jumped,
        ):
            self._run(statement, inner)
            return Status(None) if self._returns else self._final_status(inner)

    def _pipeline(self, stages: Sequence[Statement], state: State) -> None:
        statuses = [self._in_subshell(stage, state, is_piped=True) for stage in stages[:-1]]
        statuses.append(self._in_subshell(stages[-1], state))
        failures = [status for status in statuses if status.code != 0]
        pipefail, last = state.options.get("pipefail", False), statuses[-1]
        if pipefail is False or not failures:
            state.status = last._replace(is_assumed=last.is_assumed or pipefail is not False)
        else:
            state.status = failures[-1] if pipefail else Status(None)

    def _substitute(self, body: Block, state: State) -> Value:
        first = len(self._host.trace.programs)
        self._in_subshell(body, state, is_substituted=True)
        started = self._host.trace.programs[first:]
        is_hostname = [program.name for program in started] == ["hostname"]
        return Value.of(None, variable="HOSTNAME", note=Note.OWN_ADDRESS) if is_hostname else UNKNOWN

    # Commands

    @property
    def _is_certain(self) -> bool:
        return self._circumstances.is_certain and not (self._may_have_jumped or self._may_have_exited)

    def _circumstances_in(self, state: State) -> Circumstances:
        aborts = state.options.get("nounset") is True
        return self._circumstances._replace(folder=state.folder, is_certain=self._is_certain, aborts_on_unset=aborts)

    def _declaration(self, declaration: tree.Declaration, state: State) -> None:
        before = dict(state.variables)
        names = declare(declaration, self._expander, state)
        if self._locals and declaration.keyword in ("local", "declare", "typeset"):
            for name in names:
                self._locals[-1].setdefault(name, before.get(name, UNKNOWN) if self._is_certain else UNKNOWN)
        state.status = Status()

    def _command(self, command: tree.Command, state: State) -> None:
        expander, first = self._expander, len(self._host.trace.programs)
        if command.words and self._script.outline.startswith("[[", command.words[0][0].range[0]):
            words = [expander.string(word, state) for word in command.words]
        else:
            words = expander.fields(command.words, state)
        self._host.trace.written_files += (expander.string(word, state) for word in command.outputs)
        if not words:
            for assignment in command.assignments:
                state.assign(assignment.name, assigned_value(assignment, expander, state))
            # Its status is that of the last command substitution.
            state.status = Status(None if len(self._host.trace.programs) > first else 0)
            return
        own = state.copy() if command.assignments else state
        for assignment in command.assignments:
            own.assign(assignment.name, assigned_value(assignment, expander, own))
            own.exported.add(assignment.name)
        name = words[0].text or ""
        if command.assignments and (name in self._functions or name in ("source", ".", "eval")):
            state.forget(assignment.name for assignment in command.assignments)
        self._dispatch(words, own.environment(), state)

    def _dispatch(self, words: list[Value], environment: Environment, state: State) -> None:
        name, arguments, circumstances = words[0].text or "", words[1:], self._circumstances_in(state)
        if name in self._functions:
            self._call(name, arguments, state)
            return
        if name == "exec":
            if arguments:
                self._exit(self._host.start(arguments, environment, circumstances), state, is_failure=False)
            return
        if name not in BUILTINS and name not in _FLOW_COMMANDS:
            state.status = self._host.start(words, environment, circumstances)
            return
        program = Program(words, environment, circumstances)
        self._host.trace.programs.append(program)
        if name in BUILTINS:
            code = BUILTINS[name](arguments, state)
            state.status = Status(code, program, is_assumed=name in ("cd", "pushd", "popd"))
        else:
            _FLOW_COMMANDS[name](self, program, state)

    def _call(self, name: str, arguments: list[Value], state: State) -> None:
        script, body = self._functions[name]
        outer, state.arguments = state.arguments, arguments
        self._locals.append({})
        with self._returning(state), self._setting(_script=script):
            self._run(body, state)
        state.variables |= self._locals.pop()
        state.arguments = outer
        self._exit_on_failure(state)

    @contextmanager
    def _returning(self, state: State) -> Iterator[None]:
        """For a function or a sourced file, whose paths meet again where it ends."""
        with self._host.nested(), self._setting(_returns=[], _may_have_jumped=self._may_have_jumped):
            yield
            state.become([state.copy(), *self._returns])

    def _exit_on_failure(self, state: State) -> None:
        if state.has_ended or not state.status.code or self._is_tested:
            return
        errexit = state.options.get("errexit", False)
        if errexit:
            self._exit(state.status, state, is_failure=True)
        elif errexit is None:
            self._exits.append(Status(None))

    def _exit(self, status: Status, state: State, *, is_failure: bool) -> None:
        # A script that gives up on a failure is taken not to have met one, so what follows is still certain.
        if self._is_certain or not is_failure or self._host.has_failed:
            self._exits.append(status)
        self._may_have_exited |= not is_failure
        state.has_ended = True

    def _exit_command(self, program: Program, state: State) -> None:
        status = Status(program.arguments[0].number, program) if program.arguments else state.status
        self._exit(status, state, is_failure=bool(program.arguments) and status.code != 0)

    def _return_command(self, program: Program, state: State) -> None:
        if program.arguments:
            state.status = Status(program.arguments[0].number, program)
        self._returns.append(state.copy())
        self._break_command(program, state)

    def _break_command(self, program: Program, state: State) -> None:
        self._may_have_jumped, state.has_ended = True, True

    def _source_command(self, program: Program, state: State) -> None:
        found = (
            self._host.sourced(self._program, program.words[1], program.circumstances) if program.arguments else None
        )
        if not found or len(program.arguments) > 1:
            state.forget_everything()
            state.status = Status(0, program, is_assumed=True)
            return
        with self._returning(state):
            self._whole_script(*found, state)

    def _eval_command(self, program: Program, state: State) -> None:
        text = Value(part for word in program.arguments for part in (*word.parts, *Value.of(" ").parts))
        if HOLE in text.outline or text.noted(Note.ASSUMED):
            state.forget_everything()
            state.status = Status(None)
            return
        with self._host.nested():
            self._whole_script(text, self._host.parse(text), state)

    def _trap_command(self, program: Program, state: State) -> None:
        self._has_trap, state.status = True, Status(0, program)


_FLOW_COMMANDS: dict[str, Callable[[Shell, Program, State], None]] = {
    "exit": Shell._exit_command,
    "return": Shell._return_command,
    "break": Shell._break_command,
    "continue": Shell._break_command,
    "source": Shell._source_command,
    ".": Shell._source_command,
    "eval": Shell._eval_command,
    "trap": Shell._trap_command,
}


def _outcome(status: Status) -> bool | None:
    """Whether a condition holds. One that runs a program is there because the program may fail."""
    return None if status.code is None or status.is_assumed else status.code == 0


def _having_failed(state: State) -> None:
    state.status = state.status if state.status.code else Status(1)


def _having_succeeded(state: State) -> None:
    state.status = Status(0, state.status.decided_by)
