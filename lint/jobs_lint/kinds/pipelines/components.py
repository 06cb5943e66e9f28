"""KFP v1 components, and the TaskSpec and PipelineRunSpec that wrap them."""

from collections.abc import Iterator

from jobs_lint.kinds.pipelines.graphs import Graph, GraphTask, Link, Port, Ports
from jobs_lint.kinds.records import ContentKind, Markers
from jobs_lint.kinds.sniffing import COLON
from jobs_lint.kubernetes.pods import Program
from jobs_lint.schemas.shapes import Consumer, SchemaRelease, Shape, definition
from jobs_lint.syntax.nodes import Node
from jobs_lint.syntax.scalars import PYYAML
from jobs_lint.targets import COMPONENTS, Targets
from jobs_lint.views.base import Origin, Resource, View
from jobs_lint.wording import closest

INPUT_PLACEHOLDERS = ("inputValue", "inputPath", "inputUri", "inputMetadata", "inputOutputPortName", "isPresent")
OUTPUT_PLACEHOLDERS = ("outputPath", "outputUri")
TRUTH_WORDS = ("y", "yes", "t", "true", "on", "1", "n", "no", "f", "false", "off", "0")
_TANGLE_PREFIXES = ("cloud-pipelines.net/", "tangleml.com/")


def _component_kind(root: Node) -> str | None:
    """These files have no apiVersion or kind, so they are told by their shape."""
    if not {"container", "graph"}.isdisjoint(root["implementation"].fields):
        return "ComponentSpec"
    if root["inputs"].items or root["outputs"].items:  # then a slip in one of those two keys is still ours
        for entry in (entry for entry in root.entries if entry.name.lower().startswith("impl")):
            if any(key in ("container", "graph") or closest(key, ("container", "graph"), 0.8) for key in entry.fields):
                return "ComponentSpec"
    for kind, task in (("TaskSpec", root), ("PipelineRunSpec", root["rootTask"])):
        if not {"spec", "url", "digest", "text"}.isdisjoint(task["componentRef"].fields):
            return kind
        if task.get("componentRef", "name") and not {"arguments", "executionOptions"}.isdisjoint(task.fields):
            return kind
    return None


class ComponentFile(Resource):
    target = COMPONENTS

    def __init__(self, origin: Origin) -> None:
        super().__init__(origin)
        self.runtime = self.targets.components
        self.is_task = self.kind != "ComponentSpec"

    @property
    def root_task(self) -> Node:
        return self.node["rootTask"] if self.kind == "PipelineRunSpec" else self.node

    @property
    def name(self) -> Node:
        return self.root_task.get("componentRef", "spec", "name") if self.is_task else self.node["name"]

    def parts(self) -> Iterator[View]:
        if not self.is_task:
            yield from Component(self.node, self, is_nested=False).parts()
        else:
            graph = Graph(self.root_task["componentRef"], self, Ports(), Ports())
            graph.tasks[""] = task = ComponentTask(self.root_task, graph, self)
            yield graph
            yield from task.parts()


class Component(View):
    def __init__(self, node: Node, file: ComponentFile, *, is_nested: bool) -> None:
        self.node, self.resource, self.runtime, self.is_nested = node, file, file.runtime, is_nested
        self.inputs, self.outputs = _ports(node["inputs"]), _ports(node["outputs"])
        self.container = node.get("implementation", "container")
        self.words = [*self.container["command"], *self.container["args"]]
        self.graph: Graph | None = None
        self.tasks: list[ComponentTask] = []
        # Only Tangle and kfp 1.8 get as far as the inside of a graph.
        if (written := node.get("implementation", "graph")) and file.runtime != "kfp2":
            self.graph = graph = Graph(written, file, self.inputs, self.outputs)
            self.tasks = [ComponentTask(entry, graph, file) for entry in written["tasks"].entries if entry]
            graph.tasks = {task.node.name: task for task in self.tasks}
            graph.results = [_link(entry) for entry in written["outputValues"].entries]
        self.placeholders = [entry for word in self.words for entry in word.walk() if entry.name]
        self._uses = {(entry.name, entry.text) for entry in self.placeholders}

    def parts(self) -> Iterator[View]:
        yield self
        if self.container:
            yield Program(self.container, self.resource)
        if self.graph:
            yield self.graph
        for task in self.tasks:
            yield from task.parts()

    def uses(self, port: str, *placeholders: str) -> bool:
        return any((placeholder, port) in self._uses for placeholder in placeholders)

    @property
    def command_is_known(self) -> bool:
        lists = (self.container["command"], self.container["args"])
        return bool(self.container) and not any(node.open for one in lists for node in one.walk())

    @property
    def volatile(self) -> Node:
        return self.node.get("metadata", "annotations", "volatile_component")


class ComponentTask(GraphTask):
    def __init__(self, node: Node, graph: Graph, file: ComponentFile) -> None:
        super().__init__(node, graph)
        self.runtime, self.reference, self.options = file.runtime, node["componentRef"], node["executionOptions"]
        spec = self.reference["spec"]
        self.component = Component(spec, file, is_nested=True) if spec else None
        if self.component:
            self.inputs, self.outputs = self.component.inputs, self.component.outputs
            self.subgraph = self.component.graph
        self.arguments = [_link(entry) for entry in node["arguments"].entries]
        self.lists_every_argument = not node["arguments"].open
        # kfp 1.8 never looks inside a condition.
        self.conditions = [_link(node["isEnabled"])] if file.runtime == "tangle" and node["isEnabled"] else []

    def reads_input(self, name: str) -> bool:
        """Whether the component needs this input's value in order to compile."""
        if self.subgraph:
            links = [link for task in self.subgraph.tasks.values() for link in task.arguments] + self.subgraph.results
            return any(link.graph_input and link.graph_input.text == name for link in links)
        return bool(self.component and self.component.uses(name, "inputValue", "inputPath", "inputUri"))

    def parts(self) -> Iterator[View]:
        yield self
        if self.component:
            yield from self.component.parts()


def _ports(listed: Node) -> Ports:
    ports = Ports()
    ports.complete = not listed.open and all(item["name"] for item in listed)
    for item in listed:
        if name := item["name"]:
            required = item["default"].absent and (item["optional"].absent or item["optional"].value is False)
            ports.setdefault(name.text, Port(name, item["type"], item["default"], required))
    return ports


def _link(entry: Node) -> Link:
    output, graph_input = entry["taskOutput"], entry.get("graphInput", "inputName")
    return Link(entry.name, entry, output["taskId"] or None, output["outputName"] or None, graph_input or None)


def _has_tangles_fields(root: Node) -> bool:
    return any(
        (node.name == "componentRef" and not {"text", "favorited"}.isdisjoint(node.fields))
        or (node.name == "arguments" and any("dynamicData" in entry.fields for entry in node.entries))
        or (node.name == "inputs" and any("value" in item.fields for item in node))
        or (node.name == "annotations" and any(key.startswith(_TANGLE_PREFIXES) for key in node.fields))
        for node in root.walk()
    )


_OPENING = r"""[\s{"']{0,99}"""
_MARKERS = Markers(
    words=("impl", "componentref"),
    entries=(
        ("implementation", f"{_OPENING}(?:container|graph){COLON}"),
        ("componentRef", f"{_OPENING}(?:spec|url){COLON}"),
    ),
    keys=(
        ("implementation", "container"),
        ("implementation", "graph"),
        ("impl[^:\n]{0,30}", "(?:in|out)puts"),
        ("componentref",),
    ),
)


def _record(name: str) -> ContentKind:
    def locate(root: Node) -> Node | None:
        return root if _component_kind(root) == name else None

    def settle_targets(root: Node, targets: Targets) -> Targets:
        if targets.components:
            return targets
        is_tangles = name != "ComponentSpec" or _has_tangles_fields(root)
        return targets._replace(components="tangle" if is_tangles else "kfp1")

    def schema(targets: Targets) -> Shape:
        file = "tangle" if targets.components == "tangle" else "kfp1"
        return definition(SchemaRelease(file, (), Consumer.COMPONENT), name)

    return ContentKind(name, "Pipelines, v1", locate, ComponentFile, _MARKERS, schema, PYYAML, settle_targets)


RECORDS = (_record("ComponentSpec"), _record("TaskSpec"), _record("PipelineRunSpec"))
