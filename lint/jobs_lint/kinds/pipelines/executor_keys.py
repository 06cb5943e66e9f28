"""Which backend first knows each key of an executor's Kubernetes settings.

The dates are those of kubernetes_executor_config.proto as each backend release was built with it. They are not in
the schema, because some backends pass over a key that they do not know, which can be harmless.
"""

from collections.abc import Iterator
from typing import NamedTuple

from jobs_lint.syntax.nodes import Node
from jobs_lint.targets import Release

# `a.b` is the key `b` of `a`, or of each of its items. Any other key is in 2.0, or as old as the key above it.
_ADDED_IN: dict[Release, tuple[str, ...]] = {
    (2, 1): (
        *("activeDeadlineSeconds", "configMapAsEnv", "configMapAsVolume", "fieldPathAsEnv", "imagePullPolicy"),
        *("imagePullSecret", "podMetadata", "tolerations"),
    ),
    (2, 2): (
        *("genericEphemeralVolume", "nodeAffinity", "podAffinity"),
        *("configMapAsVolume.optional", "secretAsVolume.optional"),
    ),
    (2, 3): ("emptyDirMounts", "enabledSharedMemory"),
    (2, 5): (
        *("configMapAsEnv.configMapNameParameter", "configMapAsVolume.configMapNameParameter"),
        *("secretAsEnv.secretNameParameter", "secretAsVolume.secretNameParameter"),
        *("imagePullSecret.secretNameParameter", "pvcMount.pvcNameParameter"),
        *("nodeSelector.nodeSelectorJson", "tolerations.tolerationJson"),
    ),
    (2, 14): ("nodeAffinity.nodeAffinityJson",),
    (2, 15): ("configMapAsEnv.optional", "secretAsEnv.optional"),
    (2, 16): ("securityContext", "pvcMount.subPath"),
    (2, 18): ("initContainers", "podResourceClaims"),
}
_SINCE = {path: release for release, paths in _ADDED_IN.items() for path in paths}
# The SDK writes a name both ways, for older backends.
_OLDER_FORMS = {
    "configMapNameParameter": ("configMapName",),
    "secretNameParameter": ("secretName",),
    "pvcNameParameter": ("constant", "taskOutputParameter", "componentInputParameter"),
}


class NewerKey(NamedTuple):
    entry: Node
    since: Release
    is_redundant: bool  # it asks for the default, or for what an older key beside it says


def newer_keys(executor: Node, backend: Release) -> Iterator[NewerKey]:
    """The outermost keys that this backend does not know."""
    for name, setting in executor.fields.items():
        if backend < (since := _SINCE.get(name, ())):
            yield NewerKey(setting, since, is_redundant=False)
            continue
        for item in (setting, *setting):
            for key, entry in item.fields.items():
                if backend < (since := _SINCE.get(f"{name}.{key}", ())):
                    has_older_form = any(not item[older].absent for older in _OLDER_FORMS.get(key, ()))
                    yield NewerKey(entry, since, has_older_form or entry.value is False)
