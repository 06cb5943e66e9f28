"""What each SDK makes of the type of a v1 component's port. What is no parameter is an artifact."""

import re

from jobs_lint.syntax.nodes import Node

_PARAMETER_TYPES = (
    *("integer", "int", "double", "float", "string", "str", "text", "bool", "boolean"),
    *("dict", "list", "jsonobject", "jsonarray"),
)
_FINAL_STATUS = "PipelineTaskFinalStatus"


def kfp1_name(type_node: Node) -> str:
    """kfp 1.8 goes by the first word, so `typing.List[str]` is `List`. A mapping has no name."""
    found = re.match(r"(?:typing\.)?(\w+)", type_node.text)
    return found[1] if found else ""


def is_kfp1_parameter(type_node: Node) -> bool:
    name = kfp1_name(type_node)
    return name.lower() in _PARAMETER_TYPES or name == _FINAL_STATUS


def is_kfp2_parameter(type_node: Node, *, is_input: bool) -> bool:
    name = type_node.text.removeprefix("typing.")
    if name.lower().startswith(("list[", "dict[")):
        return True
    return name.lower() in _PARAMETER_TYPES or (is_input and name == _FINAL_STATUS)
