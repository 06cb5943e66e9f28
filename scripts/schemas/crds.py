"""KubeRay's and Volcano's kinds. Their makers publish no package of models, so the facts come from the CRDs."""

import ast
import json
from pathlib import Path

from jobs_lint.schemas.shapes import Consumer, SchemaRelease, Shape, bundled, definition
from jobs_lint.targets import KUBERNETES, Release, dotted, releases
from scripts.schemas.notation import Definitions, Schema, dated, of, record, resource

# Fields that hold the spec of another kind.
SPECS = {"rayClusterSpec": "RayClusterSpec", "rayClusterConfig": "RayClusterSpec", "jobTemplate": "RayJobSpec"}
LIMITS = ("enum", "minimum", "maximum", "minLength", "maxLength", "minItems", "maxItems", "x-kubernetes-list-map-keys")
# A finding names a format, which says more than a pattern does.
FORMATS = {
    "^[a-z0-9]([-a-z0-9]*[a-z0-9])?$": "dns-label",
    r"^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$": "dns-name",
    "^[^:]+$": "path-without-colon",
}
FEWEST_TELLING_FIELDS = 4  # a smaller type may have the fields of one of Kubernetes' by chance

Outline = frozenset[str]  # the path of each field, at any depth


def definitions(project: str, folder: Path) -> Definitions:
    """`folder` has a subfolder of JSON CRDs for each release, named like `kuberay-v1.7.0`."""
    return dated({dotted(release): _release(project, release, folder) for release in releases(project)})


def _release(project: str, release: Release, folder: Path) -> Definitions:
    paths = sorted(folder.glob(f"{project}-v{dotted(release)}.*/*.json"))
    if not paths:
        raise SystemExit(f"{folder} has no CRDs for {project} {dotted(release)}")
    reader = _Reader(_kubernetes_types(SchemaRelease(project, release, Consumer.CRD)))
    for path in paths:
        reader.add_kind(json.loads(path.read_text())["spec"])
    return reader.found


class _Reader:
    """Makes a definition of each object in one release's CRDs, named by its path."""

    def __init__(self, kubernetes_types: dict[Outline, str]) -> None:
        self.kubernetes_types = kubernetes_types
        self.found: Definitions = {}

    def add_kind(self, crd: Schema) -> None:
        kind, stored = crd["names"]["kind"], next(version for version in crd["versions"] if version["storage"])
        self.found[kind] = resource(
            self._value(stored["schema"]["openAPIV3Schema"]["properties"]["spec"], f"{kind}Spec")
        )

    def _value(self, crd: Schema, name: str) -> Schema:
        if "properties" in crd:
            return self._object(crd, name)
        if crd.get("x-kubernetes-int-or-string"):
            return of("quantity" if "pattern" in crd else "int-or-string")
        schema = {"type": crd["type"], **_limits(crd)}
        for keyword in ("items", "additionalProperties"):
            if keyword in crd:
                schema[keyword] = self._value(crd[keyword], name)
        return schema

    def _object(self, crd: Schema, name: str) -> Schema:
        if shared := self.kubernetes_types.get(_outline_of_crd(crd)):
            return of(f"{KUBERNETES}:{shared}")
        fields = crd["properties"]
        forms = {
            field: of("any") if field == "status" else self._value(form, SPECS.get(field, f"{name}.{field}"))
            for field, form in fields.items()
        }
        # The API server fills in defaults before it looks for what is required.
        required = [field for field in crd.get("required", ()) if "default" not in fields[field]]
        self.found[name] = record(" ".join(required), **forms)
        return of(name)


def _limits(crd: Schema) -> Schema:
    limits = {keyword: crd[keyword] for keyword in LIMITS if keyword in crd}
    if crd["type"] == "integer":
        limits["format"] = crd.get("format", "int64")
    if "pattern" in crd:
        limits["format"] = FORMATS[crd["pattern"]]
    for validation in crd.get("x-kubernetes-validations", ()):
        if validation["rule"].startswith("self in ["):
            limits["enum"] = ast.literal_eval(validation["rule"].removeprefix("self in "))
    return limits


def _kubernetes_types(schema_release: SchemaRelease) -> dict[Outline, str]:
    """A CRD spells out each Kubernetes type that it uses. They are told by their fields, and kept only once."""
    names = sorted(bundled(KUBERNETES)["$defs"])
    outlines = {_outline_of_shape(definition(schema_release, name, KUBERNETES)): name for name in names}
    return {outline: name for outline, name in outlines.items() if len(outline) >= FEWEST_TELLING_FIELDS}


def _outline_of_crd(crd: Schema) -> Outline:
    if inner := crd.get("items") or crd.get("additionalProperties"):
        return _outline_of_crd(inner)
    return _outline({name: _outline_of_crd(field) for name, field in crd.get("properties", {}).items()})


def _outline_of_shape(shape: Shape) -> Outline:
    if inner := shape.items or shape.values:
        return _outline_of_shape(inner)
    return _outline({name: _outline_of_shape(field) for name, field in shape.fields.items()})


def _outline(fields: dict[str, Outline]) -> Outline:
    return frozenset((*fields, *(f"{name}.{path}" for name, paths in fields.items() for path in paths)))
