"""The claims, Secrets and ConfigMaps that a compiled pipeline's tasks mount or read."""

from collections.abc import Iterator

from jobs_lint.kubernetes.objects import CLAIM, CONFIG_MAP, SECRET
from jobs_lint.kubernetes.references import Reference, may_be_true
from jobs_lint.syntax.nodes import Node
from jobs_lint.views.base import Resource

# For each setting: the kind, the field with the name, the older field that it replaces, and the field with a key.
_SETTINGS = {
    "pvcMount": (CLAIM, "pvcNameParameter", "constant", ""),
    "secretAsEnv": (SECRET, "secretNameParameter", "secretName", "secretKey"),
    "secretAsVolume": (SECRET, "secretNameParameter", "secretName", ""),
    "imagePullSecret": (SECRET, "secretNameParameter", "secretName", ""),
    "configMapAsEnv": (CONFIG_MAP, "configMapNameParameter", "configMapName", "configMapKey"),
    "configMapAsVolume": (CONFIG_MAP, "configMapNameParameter", "configMapName", ""),
}


def executor_references(executor: Node, platform: Resource) -> Iterator[Reference]:
    """Only names that are constants: a run may give any value to a parameter."""
    for setting, (kind, parameter, older, key_field) in _SETTINGS.items():
        for item in executor[setting]:
            name = item[older] if item[parameter].absent else constant_of(item[parameter])
            if not name.string or "{{" in name.text:
                continue
            is_optional = setting == "imagePullSecret" or may_be_true(item["optional"])
            keys: list[Node | None] = [pair[key_field] for pair in item["keyToEnv"]]
            yield from (Reference(platform, kind, name, key, is_optional, executor) for key in keys or [None])


def constant_of(argument: Node) -> Node:
    return argument.get("runtimeValue", "constant")
