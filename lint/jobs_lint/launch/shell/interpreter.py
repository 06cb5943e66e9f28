"""Follows a script's statements. Where a condition is unknown it follows both paths, and keeps what they agree on."""

from collections.abc import Callable
from functools import partial

from jobs_lint.launch.programs import Circumstances, Script, Status
from jobs_lint.launch.shell import processes, tree
from jobs_lint.launch.shell.commands import run_command
from jobs_lint.launch.shell.conditions import certain_text, matches
from jobs_lint.launch.shell.declarations import declare
from jobs_lint.launch.shell.expansion import Expander
from jobs_lint.launch.shell.forgetting import forget_what_running_may_set
from jobs_lint.launch.shell.frames import Frame, Host
from jobs_lint.launch.shell.state import Defined, Doubt, State

_Path = Callable[[State], None]


def run_shell(script: Script, host: Host, circumstances: Circumstances, state: State) -> Status:
    frame = Frame(host, script.shell, script.text, circumstances._replace(has_shell=True), _follow, exits=[])
    frame.run_script(script.text, script.parsed, state)
    return processes.final_status(frame, state)


def _follow(statement: tree.Statement, frame: Frame, state: State) -> None:
    if state.has_ended:
        return
    _count_step(frame, state)
    match statement:
        case tree.Block(statements):
            if not statements:
                state.status = Status()
            for inner in statements:
                frame.run(inner, state)
        case tree.Command():
            run_command(statement, frame, state)
            processes.leave_on_failure(frame, state)
        case tree.Declaration():
            declare(statement, frame, state)
            state.status = Status()
        case tree.Pipeline():
            state.status = processes.pipeline_status(statement, frame, state)
            processes.leave_on_failure(frame, state)
        case tree.Subshell(body):
            state.status = processes.in_subshell(body, frame, state)
            processes.leave_on_failure(frame, state)
        case tree.Background(inner):
            processes.in_background(inner, frame, state)
            state.status = Status()
        case tree.Negation(inner):
            frame.test(inner, state)
            outcome = _outcome(state.status)
            state.status = Status(None if outcome is None else int(outcome), state.status.decided_by)
        case tree.AndOr():
            _and_or(statement, frame, state)
        case tree.If(condition, then, otherwise):
            frame.test(condition, state)
            _on_status(partial(frame.run, then), partial(frame.run, otherwise), state)
        case tree.Case():
            _case(statement, frame, state)
        case tree.Loop():
            _loop(statement, frame, state)
        case tree.Function():
            state.functions[statement.name] = Defined(statement, frame.script)
            state.status = Status()
        case tree.Unreadable():
            _unreadable(statement, frame, state)


def _count_step(frame: Frame, state: State) -> None:
    frame.host.count_step()
    frame.host.count_size(len(state.variables) + len(state.exported) + len(state.functions))  # a step may copy them


def _outcome(status: Status) -> bool | None:
    """Whether a condition holds. One that runs a program is there because the program may fail."""
    return None if status.code is None or status.is_assumed else status.code == 0


def _on_status(on_success: _Path, on_failure: _Path, state: State) -> None:
    if state.has_ended:
        return
    outcome = _outcome(state.status)
    if outcome is not None:
        (on_success if outcome else on_failure)(state)
        return
    before = state.doubts
    state.doubts |= Doubt.BRANCH
    failed = state.copy()
    state.status, failed.status = Status(0, state.status.decided_by), Status(None)
    on_success(state)
    on_failure(failed)
    state.merge([failed])
    state.settle(Doubt.BRANCH, before)


def _nothing(state: State) -> None:
    pass


def _and_or(statement: tree.AndOr, frame: Frame, state: State) -> None:
    frame.test(statement.first, state)
    stopped_early: list[State] = []
    for number, (operator, inner) in enumerate(statement.rest, 1):
        run = partial(frame.run if number == len(statement.rest) else frame.test, inner)
        if operator == "||":
            _on_status(_nothing, run, state)
        elif state.status.is_assumed and state.status.code == 0 and not state.has_ended:
            stopped_early.append(state.copy())  # the program may yet have failed
            run(state)
        else:
            _on_status(run, _nothing, state)
    if stopped_early and not state.has_ended:
        status = state.status
        state.merge(stopped_early)
        state.status = status._replace(is_assumed=status.code == 0)


def _case(case: tree.Case, frame: Frame, state: State) -> None:
    expander, before = Expander(frame, state), state.doubts
    subject = certain_text(expander.string(case.subject))
    may_be_taken: list[State] = []
    for patterns, body in case.items:
        outcomes = [_fits(subject, expander.pattern(pattern), frame) for pattern in patterns]
        if True in outcomes:
            frame.run(body, state)
            break
        if None in outcomes:
            state.doubts |= Doubt.BRANCH
            may_be_taken.append(state.copy())
            frame.run(body, may_be_taken[-1])
    else:
        state.status = Status()
    state.merge(may_be_taken)
    state.settle(Doubt.BRANCH, before)


def _fits(subject: str | None, pattern: str | None, frame: Frame) -> bool | None:
    if pattern == "*":
        return True
    if subject is None or pattern is None:
        return None
    frame.host.count_size(len(subject))
    return matches(subject, pattern)


def _loop(loop: tree.Loop, frame: Frame, state: State) -> None:
    """One round stands for all. What any round may set is unknown in it, and afterwards."""
    items, before = Expander(frame, state).fields(loop.items), state.doubts
    forget_what_running_may_set(loop.range, frame, state)
    state.status, inside = Status(None), frame._replace(is_in_loop=True)
    between_rounds = state.copy()
    if loop.condition is None:
        is_entered = True if any(not item.may_split for item in items) else None
    else:
        inside.test(loop.condition, state)
        outcome = _outcome(state.status)
        is_entered = None if outcome is None else outcome == (loop.keyword == "while")
    if is_entered is None:
        state.doubts |= Doubt.BRANCH
    if is_entered is not False:
        inside.run(loop.body, state)
    may_break = Doubt.BREAK in state.doubts
    if is_entered and loop.condition and not may_break:  # as in `while true`
        state.doubts |= Doubt.EXIT
    if may_break or not is_entered:
        state.merge([between_rounds])
    state.settle(Doubt.BRANCH, before)
    state.settle(Doubt.BREAK, before)
    state.status = Status(None)


def _unreadable(statement: tree.Unreadable, frame: Frame, state: State) -> None:
    forget_what_running_may_set(statement.range, frame, state)
    state.status = Status(None)
    if statement.has_commands:
        processes.lose_track(frame, state)
    processes.leave_on_failure(frame, state)
