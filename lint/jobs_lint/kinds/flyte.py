"""A Flyte task template of type `pytorch`."""

import re

from jobs_lint.kinds.records import ContentKind, Markers
from jobs_lint.syntax.nodes import Node
from jobs_lint.views.base import Origin, Resource

REPLICA_FIELDS = ("replicas", "image", "resources", "restartPolicy")


def field(node: Node, name: str) -> Node:
    """Protobuf's JSON form takes a field in camelCase or in snake_case."""
    snake = node[re.sub("[A-Z]", lambda letter: f"_{letter[0].lower()}", name)]
    return snake if snake and not node[name] else node[name]


class FlyteTask(Resource):
    def __init__(self, origin: Origin) -> None:
        super().__init__(origin)
        self.custom = self.node["custom"]
        self.elastic_config = field(self.custom, "elasticConfig")
        self.version_node = field(self.node, "taskTypeVersion")
        self.version = 0 if self.version_node.absent else self.version_node.integer

    @property
    def replicas(self) -> list[Node]:
        """The replica settings that Flyte reads."""
        names = ("workerReplicas",) if self.elastic_config else ("workerReplicas", "masterReplicas")
        return [replica for name in names if self.version == 1 and (replica := field(self.custom, name))]

    @property
    def name(self) -> Node:
        return self.node.get("id", "name")


def _template_in(root: Node) -> Node | None:
    for node in (root, root["template"], root.get("spec", "template")):
        if node["type"].text == "pytorch" and (node["custom"] or (node["id"].fields and node["container"])):
            return node
    return None


_MARKERS = Markers(
    words=("pytorch",), entries=(("elasticConfig", ""),), keys=(("type", "custom"), ("type", "id", "container"))
)
RECORDS = (ContentKind("FlyteTask", "Flyte", _template_in, FlyteTask, _MARKERS),)
