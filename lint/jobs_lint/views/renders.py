"""Views of a render itself, rather than of an object in its output."""

from jobs_lint.syntax.nodes import Node
from jobs_lint.views.base import View


class FailedRender(View):
    """One that a config lists."""

    def __init__(self, node: Node, program: str, label: str, reason: str) -> None:
        self.node, self.program, self.label, self.reason = node, program, label, reason


class UnreadKey(View):
    """A key in a values file that nothing reads, with the key beside it that it resembles."""

    def __init__(self, node: Node, meant: str) -> None:
        self.node, self.meant = node, meant


class RespeltNumber(View):
    """A whole number in a values file that reaches a command or a variable in another spelling."""

    def __init__(self, node: Node, spelling: str) -> None:
        self.node, self.spelling = node, spelling
