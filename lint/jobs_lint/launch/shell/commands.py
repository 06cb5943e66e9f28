"""Follows one simple command: a program, a function or a built-in."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from jobs_lint.launch.programs import Program, Status
from jobs_lint.launch.shell.builtins import BUILTINS
from jobs_lint.launch.shell.declarations import assigned_value, restore
from jobs_lint.launch.shell.expansion import Expander
from jobs_lint.launch.shell.forgetting import forget_after_any_code
from jobs_lint.launch.shell.frames import Frame, Hidden
from jobs_lint.launch.shell.processes import leave, lose_track
from jobs_lint.launch.shell.state import Defined, Doubt, State
from jobs_lint.launch.shell.tree import Assignment, Command
from jobs_lint.launch.values import HOLE, UNKNOWN, Environment, Note, Part, Value


def run_command(command: Command, frame: Frame, state: State) -> None:
    expander = Expander(frame, state)
    if command.splits_words:
        words = expander.fields(command.words)
    else:
        words = [expander.string(word) for word in command.words]
    frame.host.trace.written_files += map(expander.string, command.outputs)
    if not words:
        for assignment in command.assignments:
            state.assign(assignment.name, assigned_value(assignment, expander, state))
        state.status = expander.last_status
        return
    environment = _environment(command.assignments, frame, state)
    name = words[0].text or ""
    if name not in state.functions and name not in ("source", ".", "eval"):
        _dispatch(words, environment, frame, state)
        return
    # These run in the shell itself, which has the prefixes only for that time.
    hidden = {one.name: Hidden(UNKNOWN, False) for one in command.assignments}
    restore(hidden, state)
    _dispatch(words, environment, frame, state)
    restore(hidden, state)


def _environment(prefixes: list[Assignment], frame: Frame, state: State) -> Environment:
    """What a command gets, with assignments such as `A=1` before its name."""
    if not prefixes:
        return state.environment()
    own, expander = state.copy(), Expander(frame, state)
    for prefix in prefixes:
        own.assign(prefix.name, assigned_value(prefix, Expander(frame, own), own))
        own.exported[prefix.name] = True
        if isinstance(prefix.value, tuple):
            expander.pass_over(prefix.value)
    return own.environment()


def _dispatch(words: list[Value], environment: Environment, frame: Frame, state: State) -> None:
    name, arguments, circumstances = words[0].text or "", words[1:], frame.circumstances_in(state)
    if name in state.functions:
        _call(state.functions[name], arguments, frame, state)
    elif name == "exec" and arguments:
        leave(frame.host.start(arguments, environment, circumstances), frame, state, is_failure=False)
    elif name == "exec":
        state.status = Status()
    elif name in BUILTINS or name in _FLOW_COMMANDS:
        program = Program(words, environment, circumstances)
        frame.host.trace.programs.append(program)
        _FLOW_COMMANDS.get(name, _builtin)(program, frame, state)
    else:
        state.status = frame.host.start(words, environment, circumstances)


def _builtin(program: Program, frame: Frame, state: State) -> None:
    code = BUILTINS[program.name](program.arguments, state)
    state.status = Status(code, program, is_assumed=program.name in ("cd", "pushd", "popd"))
    if program.name == "unset":  # that of a local variable can uncover the one that it hides
        names = [word.outline for word in program.arguments if any(word.outline in scope for scope in frame.scopes)]
        restore(dict.fromkeys(names, Hidden(UNKNOWN, False)), state)


def _call(defined: Defined | None, arguments: list[Value], frame: Frame, state: State) -> None:
    if not defined:
        forget_after_any_code(state)
        lose_track(frame, state)
        return
    outer_arguments, state.arguments = state.arguments, arguments
    hidden: dict[str, Hidden] = {}
    with _returning(frame, state) as inside:
        inside = inside._replace(script=defined.script, scopes=(*frame.scopes, hidden), is_in_loop=False)
        inside.run(defined.function.body, state)
    restore(hidden, state)
    state.arguments = outer_arguments


@contextmanager
def _returning(frame: Frame, state: State) -> Iterator[Frame]:
    """For a function or a sourced file, whose paths meet again where it ends."""
    before = state.doubts
    returns: list[State] = []
    with frame.host.nested():
        yield frame._replace(returns=returns)
    state.merge(returns)
    for doubt in (Doubt.BRANCH, Doubt.RETURN):
        state.settle(doubt, before)


def _exit(program: Program, frame: Frame, state: State) -> None:
    status = _status_given(program, state)
    leave(status, frame, state, is_failure=bool(program.arguments) and status.code != 0)


def _return(program: Program, frame: Frame, state: State) -> None:
    if frame.returns is None:  # shells differ on whether it ends the script
        lose_track(frame, state)
        return
    state.status = _status_given(program, state)
    frame.returns.append(state.copy())
    state.end(Doubt.RETURN)


def _status_given(program: Program, state: State) -> Status:
    if not program.arguments:
        return state.status
    number = program.arguments[0].number
    return Status(None if number is None else number % 256, program)


def _break(program: Program, frame: Frame, state: State) -> None:
    if program.arguments or not frame.is_in_loop:  # it may leave more than this loop
        state.doubts |= Doubt.EXIT
    state.status = Status()
    if frame.is_in_loop:
        state.end(Doubt.BREAK)


def _source(program: Program, frame: Frame, state: State) -> None:
    found = frame.host.sourced(frame.shell, program.words[1], program.circumstances) if program.arguments else None
    if not found or len(program.arguments) > 1:
        state.forget_everything()
        state.status = Status(0, program, is_assumed=True)
        return
    with _returning(frame, state) as inside:
        inside.run_script(*found, state)


def _eval(program: Program, frame: Frame, state: State) -> None:
    text = Value(part for word in program.arguments for part in (*word.parts, Part(" ")))
    if HOLE in text.outline or text.noted(Note.ASSUMED):
        state.forget_everything()
        state.status = Status(None)
        return
    with frame.host.nested():
        frame.run_script(text, frame.host.parse(text), state)


def _trap(program: Program, frame: Frame, state: State) -> None:
    state.has_trap, state.status = True, Status(0, program)


_FLOW_COMMANDS: dict[str, Callable[[Program, Frame, State], None]] = {
    "exit": _exit,
    "return": _return,
    "break": _break,
    "continue": _break,
    "source": _source,
    ".": _source,
    "eval": _eval,
    "trap": _trap,
}
