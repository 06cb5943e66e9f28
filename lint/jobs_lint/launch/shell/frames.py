"""What surrounds a statement while it is followed."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from typing import NamedTuple, Protocol

from jobs_lint.launch.programs import Circumstances, Status, Trace
from jobs_lint.launch.shell.state import State, Variable
from jobs_lint.launch.shell.tree import Parsed, Statement
from jobs_lint.launch.values import Environment, Value


class Host(Protocol):
    """What a shell needs of the container that it runs in."""

    trace: Trace
    is_templated: bool
    has_failed: bool  # the program whose failure is being followed has run

    def count_step(self) -> None: ...

    def count_size(self, size: int) -> None: ...

    def nested(self) -> AbstractContextManager[None]: ...

    def start(self, words: list[Value], environment: Environment, circumstances: Circumstances) -> Status: ...

    def sourced(self, shell: Value, path: Value, circumstances: Circumstances) -> tuple[Value, Parsed] | None: ...

    def parse(self, text: Value) -> Parsed: ...


class Hidden(NamedTuple):
    """A variable that a local one hides until its function ends."""

    value: Variable
    is_exported: bool | None  # as in `State.exported`, and None if it is not there


class Frame(NamedTuple):
    """A `State` goes along one path through a script. A frame is shared by all paths through one part of it."""

    host: Host
    shell: Value  # the program that reads the script
    script: Value  # the text that the statements' offsets are into
    circumstances: Circumstances
    follow: "Callable[[Statement, Frame, State], None]"  # the interpreter, for the modules that it imports
    exits: list[Status]  # of each path that has left this process
    returns: list[State] | None = None  # each path that has left this function or sourced file
    scopes: tuple[dict[str, Hidden], ...] = ()  # one for each function that is running
    is_in_loop: bool = False
    is_tested: bool = False  # in a condition, where `set -e` does not hold

    def run(self, statement: Statement, state: State) -> None:
        self.follow(statement, self, state)

    def test(self, statement: Statement, state: State) -> None:
        self._replace(is_tested=True).run(statement, state)

    def run_script(self, text: Value, parsed: Parsed, state: State) -> None:
        self._replace(script=text).run(parsed.body, state)
        if parsed.refused_at is not None:
            state.forget_everything()
            state.arguments, state.status = None, Status(None)

    def circumstances_in(self, state: State) -> Circumstances:
        return self.circumstances._replace(
            folder=state.folder,
            is_certain=self.circumstances.is_certain and state.is_certain,
            aborts_on_unset=state.options.get("nounset") is True,
        )
