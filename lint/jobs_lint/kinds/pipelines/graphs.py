"""One model of a task graph, for v1 components and compiled v2 pipelines alike."""

from collections.abc import Iterator
from typing import NamedTuple

from jobs_lint.syntax.nodes import Node
from jobs_lint.views.base import Resource, View


class Port(NamedTuple):
    node: Node  # its name
    type: Node
    default: Node
    required: bool


class Ports(dict[str, Port]):
    """A component's inputs or outputs."""

    complete = True  # false if there may be others

    def lacks(self, name: str) -> bool:
        return self.complete and name not in self


class Link(NamedTuple):
    """Where a task's input, or a graph's output, gets its value. A constant has no source."""

    name: str
    node: Node
    task: Node | None = None
    output: Node | None = None
    graph_input: Node | None = None
    converts: bool = False  # the value is picked apart on its way, so its type changes


class GraphTask(View):
    def __init__(self, node: Node, graph: "Graph") -> None:
        self.node, self.graph, self.resource = node, graph, graph.resource
        self.inputs: Ports | None = None  # None if the component is not at hand
        self.outputs: Ports | None = None
        self.subgraph: Graph | None = None
        self.arguments: list[Link] = []
        self.conditions: list[Link] = []
        self.lists_every_argument = True
        self.after: list[Node] = []  # the names of tasks that it waits for without taking a value

    @property
    def upstream(self) -> list[Node]:
        return [*(link.task for link in (*self.arguments, *self.conditions) if link.task), *self.after]


class Graph(View):
    def __init__(self, node: Node, resource: Resource, inputs: Ports, outputs: Ports) -> None:
        self.node, self.resource, self.inputs, self.outputs = node, resource, inputs, outputs
        self.tasks: dict[str, GraphTask] = {}
        self.results: list[Link] = []

    def lacks_task(self, name: str) -> bool:
        listed = self.node["tasks"]
        return not listed.open and name not in listed.fields

    def source_port(self, link: Link) -> Port | None:
        if link.graph_input:
            return self.inputs.get(link.graph_input.text)
        producer = self.tasks.get(link.task.text) if link.task else None
        return producer.outputs.get(link.output.text) if producer and producer.outputs and link.output else None

    def cycles(self) -> Iterator[tuple[list[str], Node]]:
        """Each cycle's tasks, and the reference that closes it. No task is in two of them."""
        finished: set[str] = set()
        for start in self.tasks:
            if start in finished:
                continue
            path, depths, pending = [start], {start: 0}, [iter(self.tasks[start].upstream)]
            reported_depth = -1  # the deepest task on the path that is already in a reported cycle
            while path:
                reference = next(pending[-1], None)
                if reference is None:
                    pending.pop()
                    finished.add(path[-1])
                    del depths[path.pop()]
                    reported_depth = min(reported_depth, len(path) - 1)
                elif (name := reference.text) in depths:
                    if depths[name] > reported_depth:
                        reported_depth = len(path) - 1
                        yield path[depths[name] :], reference
                elif name in self.tasks and name not in finished:
                    depths[name] = len(path)
                    path.append(name)
                    pending.append(iter(self.tasks[name].upstream))
