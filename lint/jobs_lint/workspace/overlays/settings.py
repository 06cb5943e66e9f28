"""A kustomization's own settings, such as `namePrefix` or `images`, and the fields that each is written to."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from jobs_lint.syntax.nodes import Node, written
from jobs_lint.workspace.overlays.changes import ANYWHERE, Change, Effect, Path
from jobs_lint.workspace.overlays.patches import Patch
from jobs_lint.workspace.overlays.targets import Target

# The names are those of the sections in a file of `configurations`.
PREFIX, SUFFIX, NAMESPACE, IMAGES, REPLICAS = "namePrefix", "nameSuffix", "namespace", "images", "replicas"
LABELS, TEMPLATE_LABELS, OWN_LABELS, ANNOTATIONS = "commonLabels", "templateLabels", "labels", "commonAnnotations"


class Setting(NamedTuple):
    section: str
    value: str = ""  # the key of a label, the name of an image or of an object, or a prefix; empty if unknown


class FieldSpec(NamedTuple):
    section: str
    path: Path
    kind: str = ""


def _in_metadata(section: str, field: str) -> list[FieldSpec]:
    return [
        FieldSpec(section, ("metadata", field)),
        FieldSpec(section, ("spec", "template", "metadata", field), "Job|Deployment|StatefulSet|DaemonSet"),
        FieldSpec(section, ("spec", "jobTemplate", "metadata", field), "CronJob"),
        FieldSpec(section, ("spec", "jobTemplate", "spec", "template", "metadata", field), "CronJob"),
    ]


_BUILT_IN_SPECS = (
    FieldSpec(PREFIX, ("metadata", "name")),
    FieldSpec(SUFFIX, ("metadata", "name")),
    FieldSpec(NAMESPACE, ("metadata", "namespace")),
    FieldSpec(IMAGES, (ANYWHERE, "containers", "image")),
    FieldSpec(IMAGES, (ANYWHERE, "initContainers", "image")),
    FieldSpec(OWN_LABELS, ("metadata", "labels")),
    *_in_metadata(LABELS, "labels"),
    *_in_metadata(TEMPLATE_LABELS, "labels"),
    *_in_metadata(ANNOTATIONS, "annotations"),
)


def settings_in(root: Node) -> Iterator[Setting]:
    """Those of a kustomization, or of the same fields in a Flux or Argo CD object."""
    yield from (Setting(section, root[section].text) for section in (PREFIX, SUFFIX) if not root[section].absent)
    if not (root["namespace"].absent and root["targetNamespace"].absent):
        yield Setting(NAMESPACE)
    yield from (Setting(REPLICAS, item["name"].text) for item in root["replicas"])
    yield from (Setting(IMAGES, _image_name(item)) for item in root["images"])
    yield from keys_of(root["commonLabels"], LABELS)
    yield from keys_of(root["commonAnnotations"], ANNOTATIONS)
    yield from keys_of(root.get("commonMetadata", "labels"), OWN_LABELS)
    yield from keys_of(root.get("commonMetadata", "annotations"), ANNOTATIONS)
    for item in root["labels"]:
        section = TEMPLATE_LABELS if item["includeTemplates"].value else OWN_LABELS
        yield from keys_of(item["pairs"], LABELS if item["includeSelectors"].value else section)


def keys_of(pairs: Node, section: str) -> Iterator[Setting]:
    yield from (Setting(section, key) for key in pairs.fields)
    if pairs.open:
        yield Setting(section)


def field_specs_in(listed: Node, section: str) -> Iterator[FieldSpec]:
    for item in listed:
        steps = re.split(r"(?<!\\)/", item["path"].text.strip("/"))
        yield FieldSpec(
            section, tuple(step.removesuffix("[]").replace("\\/", "/") for step in steps), item["kind"].text
        )


def as_patches(settings: Iterable[Setting], configured: Iterable[FieldSpec]) -> Iterator[Patch]:
    by_section: dict[str, list[FieldSpec]] = {}
    for spec in dict.fromkeys((*_BUILT_IN_SPECS, *configured)):
        by_section.setdefault(spec.section, []).append(spec)
    for setting in settings:
        yield from (_patch(setting, spec) for spec in by_section.get(setting.section, ()))


def _patch(setting: Setting, spec: FieldSpec) -> Patch:
    section, value = setting
    target = Target(kind=spec.kind, name=value if section == REPLICAS else "")
    if section == IMAGES:
        return Patch(target, (Change(spec.path, Effect.REWRITE, image=value),))
    if section in (PREFIX, SUFFIX):
        return Patch(target, (Change(spec.path, Effect.REWRITE),))
    has_key = value and section in (LABELS, TEMPLATE_LABELS, OWN_LABELS, ANNOTATIONS)
    return Patch(target, (Change((*spec.path, value) if has_key else spec.path),))


def _image_name(item: Node) -> str:
    """Argo CD writes `old=new:tag` or `name:tag`."""
    if item.fields:
        return item["name"].text
    old, equals, _ = written(item).text.partition("=")
    return old if equals else re.sub(r"(:[^/:@]*)?(@.*)?$", "", old[:1000])
