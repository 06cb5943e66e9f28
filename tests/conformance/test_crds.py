"""Holds the bundled schemas equal to the operators' own CRDs. Opt in by setting JOBS_LINT_CRDS."""

import json
import os
import re
from pathlib import Path

import pytest

from jobs_lint.schemas.shapes import Consumer, SchemaRelease, definition
from jobs_lint.targets import undotted

CRDS = sorted(Path(os.environ["JOBS_LINT_CRDS"]).glob("*/*.json")) if "JOBS_LINT_CRDS" in os.environ else []
KEYWORDS = ("enum", "minimum", "maximum", "minLength", "maxLength", "minItems", "maxItems")
# JobSet's field facts come with Trainer's.
SHIPPED_WITH = {("jobset", "0.12"): ("trainer", "2.3")}


def without_a_default(crd):
    return [name for name in crd.get("required", []) if "default" not in crd["properties"][name]]


def differences(shape, crd, path):
    theirs = ["integer", "string"] if crd.get("x-kubernetes-int-or-string") else [crd["type"]]
    compared = {
        "type": (shape.types, theirs),
        "required": (sorted(shape.required), sorted(without_a_default(crd))),
        "list keys": (shape.list_keys, crd.get("x-kubernetes-list-map-keys", [])),
        "fields": (sorted(shape.fields.keys() - crd.get("properties", {})), []),
        "their fields": ([], sorted(crd.get("properties", {}) - shape.fields.keys())),
        "quantity": (shape.schema.get("format") == "quantity", "KMGTPE" in crd.get("pattern", "")),
    }
    if theirs == ["integer"] and "format" in crd:
        compared["width"] = shape.schema.get("format"), crd["format"]
    if "x-kubernetes-validations" not in crd:  # we write some CEL rules as plain keywords
        compared |= {keyword: (shape.schema.get(keyword), crd.get(keyword)) for keyword in KEYWORDS}
    yield from (f"{path}: {what}: {ours} != {other}" for what, (ours, other) in compared.items() if ours != other)
    for name, field in crd.get("properties", {}).items():
        if name in shape.fields and name != "status":
            yield from differences(shape.fields[name], field, f"{path}.{name}")
    for ours, keyword in ((shape.items, "items"), (shape.values, "additionalProperties")):
        if keyword in crd and ours:
            yield from differences(ours, crd[keyword], f"{path}[]")


@pytest.mark.parametrize("path", CRDS, ids=lambda path: f"{path.parent.name}/{path.stem}")
def test_bundled_schema_matches_crd(path):
    project, release = re.fullmatch(r"(.*)-v(\d+\.\d+).*", path.parent.name).groups()
    project, release = SHIPPED_WITH.get((project, release), (project, release))
    crd = json.loads(path.read_text())["spec"]
    shape = definition(SchemaRelease(project, undotted(release), Consumer.CRD), crd["names"]["kind"])
    spec = crd["versions"][-1]["schema"]["openAPIV3Schema"]["properties"]["spec"]
    assert list(differences(shape.fields["spec"], spec, "spec")) == []
