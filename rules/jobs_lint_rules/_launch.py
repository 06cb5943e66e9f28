"""Where a finding about a launch lands."""

from collections.abc import Mapping

from jobs_lint.launch.launchers.base import Launch
from jobs_lint.launch.launchers.options import Option
from jobs_lint.launch.runs import PodRun
from jobs_lint.launch.values import Note, Value
from jobs_lint.rule import Node, Problem, Severity


def node_of(word: Value, run: PodRun) -> Node:
    """Where a word stands in the command, or else the command."""
    return word.use.node if word.use else run.container.node["command"]


def about(
    option: Option, launch: Launch, message: str, advice: str, related: Mapping[Node, str] | None = None
) -> Problem:
    """A problem at the place where an option's value is written, with its use as a related place.

    Where it rests on a default that the image may replace, it is a warning.
    """
    run, place = launch.run, option.place
    use = node_of(option.flag or launch.program.words[0], run)
    node = place.node if place else use
    is_indirect = option.flag is not None and (node.source, node.span) != (use.source, use.span)
    places = {**({use: "used here"} if is_indirect else {}), **(related or {})}
    return Problem(node, message, advice, places, Severity.WARNING if option.value.noted(Note.ASSUMED) else None)


def as_certain_as(problem: Problem, run: PodRun) -> Problem:
    """What rests on a stock runtime is a warning, since a cluster's copy may differ."""
    return problem._replace(severity=Severity.WARNING) if run.group.is_assumed else problem


def shown(option: Option) -> str:
    """Its value, and the controller's variable that gives it, if one does."""
    injected = option.value.noted(Note.INJECTED)
    return f"{option.text} (${injected.variable})" if injected and option.flag else f"{option.text}"


def reference(variable: str, launch: Launch) -> str:
    """How this launch's command must spell a variable."""
    return f"${variable}" if launch.program.circumstances.has_shell else f"$({variable})"
