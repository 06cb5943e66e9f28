"""The view of any Kubernetes object."""

from jobs_lint.schemas.shapes import SchemaRelease
from jobs_lint.syntax.nodes import Node
from jobs_lint.views.base import Context, Resource


class KubernetesObject(Resource):
    def __init__(self, node: Node, context: Context, kind: str) -> None:
        super().__init__(node, context, kind)
        self.api_version = node["apiVersion"].text
        if schema := self.schema():
            self.check_schema(*schema)
        self.metadata, self.spec = self.node["metadata"], self.node["spec"]
        self.namespace = self.metadata["namespace"]

    def schema(self) -> tuple[SchemaRelease, str] | None:
        return None

    @property
    def name(self) -> Node:
        return self.metadata["name"]

    @property
    def display_name(self) -> str:
        return self.name.text or self.metadata["generateName"].text

    def may_share_namespace(self, other: "KubernetesObject") -> bool:
        """An object with no namespace goes wherever it is applied."""
        return not (self.namespace and other.namespace) or self.namespace.text == other.namespace.text
