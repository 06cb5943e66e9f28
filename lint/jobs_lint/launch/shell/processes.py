"""How a shell process ends, and the subshells that it starts."""

from jobs_lint.launch.programs import Status
from jobs_lint.launch.shell.frames import Frame
from jobs_lint.launch.shell.state import Doubt, State, either
from jobs_lint.launch.shell.tree import Block, Pipeline, Statement
from jobs_lint.launch.values import UNKNOWN, Note, Value


def leave(status: Status, frame: Frame, state: State, *, is_failure: bool) -> None:
    """A script that may give up on a failure is taken not to meet one, so what follows is still certain."""
    if state.is_certain or not is_failure or frame.host.has_failed:
        frame.exits.append(status)
    state.end(Doubt.GIVING_UP if is_failure else Doubt.EXIT)


def leave_on_failure(frame: Frame, state: State) -> None:
    """`set -e`."""
    errexit, code = state.options.get("errexit", False), state.status.code
    if state.has_ended or frame.is_tested or errexit is False or code == 0:
        return
    if errexit and code:
        leave(state.status, frame, state, is_failure=True)
        return
    state.doubts |= Doubt.GIVING_UP
    if code or frame.host.has_failed:
        frame.exits.append(Status(None))


def final_status(frame: Frame, state: State) -> Status:
    if state.has_trap:
        return Status(None)
    status = either(frame.exits if state.has_ended else [*frame.exits, state.status])
    if status.code == 0 and Doubt.GIVING_UP in state.doubts:
        return status._replace(is_assumed=True)
    return status


def in_subshell(statement: Statement, frame: Frame, state: State) -> Status:
    inner = state.copy()
    inner.doubts, inner.has_trap = Doubt.NONE, False
    scopes = tuple(map(dict, frame.scopes))
    own = frame._replace(
        circumstances=frame.circumstances_in(state), exits=[], returns=None, scopes=scopes, is_in_loop=False
    )
    own.run(statement, inner)
    return final_status(own, inner)


def in_background(statement: Statement, frame: Frame, state: State) -> None:
    in_subshell(statement, frame._replace(circumstances=frame.circumstances._replace(is_background=True)), state)


def pipeline_status(pipeline: Pipeline, frame: Frame, state: State) -> Status:
    piped = frame._replace(circumstances=frame.circumstances._replace(is_piped=True))
    statuses = [in_subshell(stage, piped, state) for stage in pipeline.stages[:-1]]
    statuses.append(in_subshell(pipeline.stages[-1], frame, state))
    pipefail, last = state.options.get("pipefail", False), statuses[-1]
    failures = [status for status in statuses if status.code != 0]
    if pipefail is False:
        return last
    if not failures:
        return last._replace(is_assumed=True)
    return failures[-1] if pipefail else Status(None)


def substitute(body: Block, frame: Frame, state: State) -> tuple[Value, Status]:
    """What `$(...)` prints, and how it ends."""
    first, inner = len(frame.host.trace.programs), state.copy()
    if inner.options.get("errexit"):  # bash turns it off in there, and dash does not
        inner.options["errexit"] = None
    status = in_subshell(body, frame._replace(circumstances=frame.circumstances._replace(is_substituted=True)), inner)
    if [program.name for program in frame.host.trace.programs[first:]] == ["hostname"]:
        return Value.of(None, variable="HOSTNAME", note=Note.OWN_ADDRESS), status
    return UNKNOWN, status


def lose_track(frame: Frame, state: State) -> None:
    """After commands of the script that were not followed, and may have ended it."""
    frame.host.trace.obstacle = frame.host.trace.obstacle or "a part of the script cannot be followed"
    frame.exits.append(Status(None))
    state.doubts |= Doubt.EXIT
    state.status = Status(None)
