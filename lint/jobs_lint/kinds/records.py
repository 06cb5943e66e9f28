"""What the registry knows of one kind. Each ecosystem's module ends with its records."""

from collections.abc import Callable, Iterable
from importlib import import_module
from typing import NamedTuple

from jobs_lint.schemas.shapes import Shape
from jobs_lint.syntax.nodes import Node
from jobs_lint.syntax.scalars import KUBECTL, Dialect
from jobs_lint.targets import Release, Targets
from jobs_lint.views.base import GroupKind, Origin, Resource

ANY_VERSION = "*"
OBJECT_KEYS = (("apiversion",), ("kind", "spec"))  # what makes a mapping a Kubernetes object, however faulty

SchemaFor = Callable[[Targets], Shape]


class Served(NamedTuple):
    """The releases of a target that serve a kind at an API version."""

    target: str = ""
    first: Release = (0,)
    last: Release = (99,)

    def by(self, targets: Targets) -> bool:
        return not self.target or self.first <= targets.release(self.target) <= self.last


class DeferredView:
    """A view that is imported when the first object needs it."""

    def __init__(self, module: str, name: str, base: type[Resource]) -> None:
        """`base` is the nearest of its bases outside the module's package."""
        self.module, self.name, self.base = module, name, base

    def __call__(self, origin: Origin) -> Resource:
        return self.imported()(origin)

    def imported(self) -> type[Resource]:
        view: type[Resource] = getattr(import_module(self.module), self.name)
        return view

    def extends(self, view: type[Resource]) -> bool:
        is_of_its_package = view.__module__.rpartition(".")[0] == self.module.rpartition(".")[0]
        return issubclass(self.imported() if is_of_its_package else self.base, view)


class Version(NamedTuple):
    name: str  # such as `v1`, or ANY_VERSION
    view: type[Resource] | DeferredView
    schema: SchemaFor | None = None
    served: Served = Served()
    is_assumed: bool = False  # taken where a template decides the apiVersion, since all have this shape

    def has_view(self, view: type[Resource]) -> bool:
        return self.view.extends(view) if isinstance(self.view, DeferredView) else issubclass(self.view, view)


class Markers(NamedTuple):
    """How a file's text shows that it may hold a kind."""

    words: tuple[str, ...] = ()  # in lower case; a text with no kind's words is never parsed
    # Keys with a pattern for their value. They are sure enough to report a file that cannot be parsed.
    entries: tuple[tuple[str, str], ...] = ()
    # Patterns for keys, in lower case. Besides a word, a text must have all the keys of one group.
    keys: tuple[tuple[str, ...], ...] = OBJECT_KEYS


class ContentKind(NamedTuple):
    """A kind of file that has no apiVersion, and is told by its keys."""

    name: str
    family: str  # its row in the docs
    locate: Callable[[Node], Node | None]  # the object, in a document of this kind
    view: type[Resource]
    markers: Markers
    schema: SchemaFor | None = None
    dialect: Dialect = KUBECTL
    settle_targets: Callable[[Node, Targets], Targets] | None = None  # where the content says who reads the file

    @property
    def identity(self) -> GroupKind:
        return GroupKind("", self.name)


class Held(NamedTuple):
    """An object inside another, as a mapping or as a string."""

    node: Node
    kind: ContentKind | None = None  # where its place decides its kind


def every_object(node: Node) -> bool:
    return True


def no_objects(node: Node) -> Iterable[Held]:
    return ()


class KindRecord(NamedTuple):
    """One API group and kind."""

    group: str
    name: str
    family: str  # its row in the docs
    versions: tuple[Version, ...]  # newest first
    markers: Markers | None = None  # if None, its name is marker enough
    retired: tuple[str, ...] = ()  # versions that existed once and that no target serves
    is_qualified: bool = False  # another group's kind has the bare name, so reports and policies add the group
    telling_field: str = ""  # a field of `spec` that no other kind has
    # Where the name is a common word: fields of `spec` that show this is meant, its own first.
    usual_fields: tuple[str, ...] = ()
    accepts: Callable[[Node], bool] = every_object  # where only some objects of the kind are ours
    holds: Callable[[Node], Iterable[Held]] = no_objects

    @property
    def identity(self) -> GroupKind:
        return GroupKind(self.group, self.name)

    @property
    def label(self) -> str:
        """What reports, baselines and policies call it."""
        return f"{self.name}.{self.group}" if self.is_qualified else self.name

    @property
    def api_versions(self) -> dict[str, Version]:
        """Empty for a kind that is taken at any version."""
        named = (version for version in self.versions if version.name != ANY_VERSION)
        return {f"{self.group}/{version.name}".lstrip("/"): version for version in named}

    def has_usual_fields(self, node: Node) -> bool:
        return not self.usual_fields or any(name in node["spec"].fields for name in self.usual_fields)

    def version_of(self, node: Node, targets: Targets) -> Version | None:
        """The version to read an object as. None if the targets do not serve it."""
        api_version = node["apiVersion"]
        if not self.api_versions:
            return self.versions[0]
        if api_version.unknown:
            assumed = next((version for version in self.versions if version.is_assumed), None)
            return assumed if self.has_usual_fields(node) else None
        version = self.api_versions.get(api_version.text)
        return version if version and version.served.by(targets) else None
