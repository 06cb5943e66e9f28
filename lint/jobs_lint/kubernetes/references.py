"""What an object refers to by name, whether or not the repository defines it."""

from collections.abc import Iterator
from typing import NamedTuple

from jobs_lint.kubernetes.objects import CLAIM, CONFIG_MAP, LOCAL_QUEUE, SECRET, KubernetesObject
from jobs_lint.syntax.nodes import Node
from jobs_lint.views.base import GroupKind, Resource
from jobs_lint.views.lookups import Lookup

_NAMESPACED = {CLAIM.kind, CONFIG_MAP.kind, SECRET.kind, LOCAL_QUEUE.kind, "TrainingRuntime"}


class Reference(NamedTuple):
    user: Resource
    kind: GroupKind
    name: Node  # it may be unknown, or still to be written
    key: Node | None = None  # where it reads one key of a Secret or a ConfigMap
    is_optional: bool = False  # the pod starts without it, or may
    holder: Node | None = None  # the spec of the pod, or of the pipeline's task, that has it
    template: Resource | None = None  # the repository's object in which it is written, if that is not the user

    @property
    def namespace(self) -> str:
        """Empty for a kind that has none, and where it may be any."""
        is_namespaced = self.kind.kind in _NAMESPACED and isinstance(self.user, KubernetesObject)
        return self.user.node.get("metadata", "namespace").text if is_namespaced else ""

    @property
    def key_name(self) -> str:
        """Empty if it has none, or it is unknown. Of a `subPath`, only the first step is a key."""
        return self.key.text.removeprefix("./").partition("/")[0] if self.key else ""

    @property
    def place(self) -> tuple[object, ...]:
        """Equal for the same text, though it is reached through an alias or read twice."""
        return self.kind, self.name.source.path, self.name.start, self.key.start if self.key else None

    @property
    def lookup(self) -> Lookup[KubernetesObject]:
        return self.user.neighbours.named(self.kind, self.name.text, self.namespace)

    @property
    def namesakes(self) -> Lookup[KubernetesObject]:
        """The objects of this kind and name in any namespace."""
        return self.user.neighbours.named(self.kind, self.name.text)

    def choices(self) -> Iterator[str]:
        """The names that it could have, nearest first."""
        return self.user.neighbours.names_in(self.kind, self.namespace)


class MadeClaim(NamedTuple):
    """A claim that a job's controller creates, once for the whole job."""

    node: Node  # it has the claim's `spec`
    volume: str | None = None  # the name by which containers mount it; None where they all do
    prefix: str | None = None  # how its name begins; None where that is random
    owner: str = ""  # the name that follows; empty if it is unknown

    def may_be_called(self, name: str) -> bool:
        return self.prefix is not None and name.startswith(self.prefix) and self.owner in ("", name[len(self.prefix) :])


def may_be_true(flag: Node) -> bool:
    return not flag.absent and flag.value is not False
