"""The bundled JSON Schemas, narrowed to one release and laid out for a fast walk.

Besides JSON Schema's own keywords the files use:

- `x-since`, `x-until`: the first and last release that has a field;
- `x-earlier`: what a field or definition was before, by the last release that had it so;
- `x-built-in`: a field that built-in kinds have and a CRD leaves out;
- `x-ignores-unknown-keys`: at and below this definition, its consumer passes over keys that it does not know;
- `x-at-most-one-of`: groups of fields that exclude each other;
- `x-kubernetes-list-map-keys`: the fields that tell a list's items apart.
"""

import json
import os
from enum import Enum, auto
from functools import cache, cached_property
from typing import Any, NamedTuple

from jobs_lint import targets
from jobs_lint.targets import KUBERAY, KUBERNETES, OPERATOR, TRAINER, VOLCANO, Release, undotted

Schema = dict[str, Any]

MPI_OPERATOR = "mpi-operator"
# The Kubernetes API that each release was built with. Its CRDs know no pod field that came later.
_BUILT_WITH: dict[str, dict[Release, int]] = {
    OPERATOR: {(1, 3): 19, (1, 4): 19, (1, 5): 24, (1, 6): 25, (1, 7): 27, (1, 8): 29, (1, 9): 36},
    TRAINER: {(2, 0): 32, (2, 1): 34, (2, 2): 36, (2, 3): 36},
    MPI_OPERATOR: {(0, 8): 35},
    KUBERAY: {(1, 4): 33, (1, 5): 34, (1, 6): 35, (1, 7): 36},
    VOLCANO: {(1, 12): 32, (1, 13): 33, (1, 14): 34, (1, 15): 35},
}
# Required by the OpenAPI schema, and so by a CRD, but what Go reads first takes its zero value for them.
_FINE_WHEN_ZERO = (
    "HTTPHeader.value",
    "Sysctl.value",
    "SleepAction.seconds",
    "ISCSIVolumeSource.lun",
    "PreferredSchedulingTerm.preference",
    "ReplicatedJob.name",
    "FailurePolicyRule.name",
    "PodFailurePolicyOnPodConditionsPattern.status",
)
# Go writes a missing list back as null, which a CRD refuses, so only a built-in kind can do without these.
_FINE_WHEN_NIL = ("PodFailurePolicy.rules",)
_PYTHON_TYPES: dict[str, tuple[type, ...]] = {
    "string": (str,),
    "integer": (int,),
    "number": (int, float),
    "boolean": (bool,),
}
_LIMITS = {
    *("enum", "format", "minimum", "maximum", "minLength", "maxLength", "minItems", "maxItems", "uniqueItems"),
    *("minProperties", "maxProperties", "x-at-most-one-of"),
}


class Consumer(Enum):
    """Who reads the file. Each has its own meaning for null and for unknown keys."""

    CRD = auto()
    REWRITTEN_CRD = auto()  # a webhook reads the object into Go's types and writes it back before the CRD sees it
    BUILT_IN = auto()
    COMPONENT = auto()
    PROTOBUF = auto()
    CONFIG = auto()

    @property
    def is_crd(self) -> bool:
        return self in (Consumer.CRD, Consumer.REWRITTEN_CRD)

    @property
    def has_go_types(self) -> bool:
        return self in (Consumer.BUILT_IN, Consumer.REWRITTEN_CRD)


class SchemaRelease(NamedTuple):
    """One release of one bundled schema file."""

    file: str
    release: Release
    consumer: Consumer

    @property
    def target(self) -> str:
        """The target that chooses its release, if any does."""
        return self.file if self.file in targets.RANGES else ""

    def siblings(self) -> "list[SchemaRelease]":
        known = targets.releases(self.file) if self.target else [self.release]
        return [self._replace(release=release) for release in known]

    def release_of(self, file: str) -> Release:
        if file == self.file:
            return self.release
        return 1, _BUILT_WITH.get(self.file, {}).get(self.release, targets.RANGES[KUBERNETES][1][1])

    def has(self, field: Schema, file: str) -> bool:
        release = self.release_of(file)[:2]
        return (
            ("x-since" not in field or undotted(field["x-since"]) <= release)
            and ("x-until" not in field or release <= undotted(field["x-until"]))
            and ("x-built-in" not in field or self.consumer is Consumer.BUILT_IN)
        )


class Shape:
    """What one value may be. Children are worked out when the walk first reaches them."""

    def __init__(self, schema: Schema, file: str, schema_release: SchemaRelease, name: str = "") -> None:
        self.file, self.schema_release, self.name = file, schema_release, name
        self.all_fields: dict[str, Schema] = schema.get("properties", {})  # those of every release
        release = schema_release.release_of(file)
        self.schema: Schema = next(
            (form for last, form in schema.get("x-earlier", {}).items() if release <= undotted(last)), schema
        )
        declared = self.schema.get("type", ())
        self.types: list[str] = [declared] if isinstance(declared, str) else list(declared)
        self.scalar_types = frozenset(python for kind in self.types for python in _PYTHON_TYPES.get(kind, ()))
        self.is_object, self.is_array = "object" in self.types, "array" in self.types
        self.is_limited = not _LIMITS.isdisjoint(self.schema)
        self.is_plain_string = str in self.scalar_types and not self.is_limited
        self.is_closed = self.schema.get("additionalProperties") is False
        self.ignores_unknown_keys = "x-ignores-unknown-keys" in self.schema
        self.required: list[str] = self.schema.get("required", [])
        if schema_release.consumer.has_go_types:
            optional = _FINE_WHEN_ZERO if schema_release.consumer.is_crd else _FINE_WHEN_ZERO + _FINE_WHEN_NIL
            self.required = [field for field in self.required if f"{name}.{field}" not in optional]
        self.list_keys: list[str] = self.schema.get("x-kubernetes-list-map-keys", [])

    @cached_property
    def fields(self) -> "dict[str, Shape]":
        return {
            name: self._child(form)
            for name, form in self.all_fields.items()
            if self.schema_release.has(form, self.file)
        }

    @cached_property
    def items(self) -> "Shape | None":
        return self._child(self.schema["items"]) if "items" in self.schema else None

    @cached_property
    def values(self) -> "Shape | None":
        """The shape of a map's values."""
        form = self.schema.get("additionalProperties")
        return self._child(form) if isinstance(form, dict) else None

    def _child(self, schema: Schema) -> "Shape":
        shape = Shape(schema, self.file, self.schema_release)
        if "$ref" not in shape.schema:
            return shape
        file, _, name = shape.schema["$ref"].partition("#/$defs/")
        return definition(self.schema_release, name, file.removesuffix(".json") or self.file)


@cache
def definition(schema_release: SchemaRelease, name: str, file: str = "") -> Shape:
    return Shape(bundled(file or schema_release.file)["$defs"][name], file or schema_release.file, schema_release, name)


@cache
def bundled(file: str) -> Schema:
    with open(os.path.join(os.path.dirname(__file__), "data", f"{file}.json"), "rb") as stream:
        schema: Schema = json.load(stream)
    return schema
