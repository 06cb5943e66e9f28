"""Lifecycle policies: what the controller does on an event or an exit code."""

from collections.abc import Iterator

from jobs_lint.syntax.nodes import Node

ANY_EVENT = "*"
EVENTS = ("PodFailed", "PodEvicted", "PodPending", "TaskCompleted", "TaskFailed", "Unknown", "JobUpdated", ANY_EVENT)
RESTARTS = ("RestartJob", "RestartTask", "RestartPod", "RestartPartition")
ENDINGS = ("CompleteJob", "TerminateJob", "AbortJob")
ACTIONS = (*ENDINGS, *RESTARTS, "ResumeJob")


class Policy:
    def __init__(self, node: Node) -> None:
        self.node, self.action, self.exit_code, self.timeout = node, node["action"], node["exitCode"], node["timeout"]
        self.events = [event for event in (node["event"], *node["events"]) if event]
        self.lists_every_event = not (node["event"].unknown or node["events"].open) and all(node["events"])

    def event(self, name: str) -> Node | None:
        return next((event for event in self.events if event.text == name), None)


class Policies:
    """The list of a job or of a task."""

    def __init__(self, node: Node) -> None:
        self._policies = [Policy(item) for item in node if item]
        self.is_known = not node.open and all(node) and all(one.lists_every_event for one in self._policies)
        # The first that fits is the one that applies.
        self._firsts = {event.text: one for one in reversed(self._policies) for event in one.events}

    def __iter__(self) -> Iterator[Policy]:
        return iter(self._policies)

    def on(self, event: str) -> Policy | None:
        return self._firsts.get(event) or self._firsts.get(ANY_EVENT)
