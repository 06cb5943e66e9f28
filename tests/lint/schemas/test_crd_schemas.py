"""The script that takes field facts from CRDs."""

import json

import pytest

from jobs_lint.schemas.limits import has_format
from scripts.schemas import crds

TEXT = {"type": "string"}
SELECTOR = {
    "type": "object",
    "properties": {
        "matchLabels": {"type": "object", "additionalProperties": TEXT},
        "matchExpressions": {
            "type": "array",
            "items": {"type": "object", "properties": {"key": TEXT, "operator": TEXT, "values": {"type": "array"}}},
        },
    },
}


def facts(folder, fields_at):
    for minor in range(12, 16):
        spec = {"type": "object", "description": "Prose.", "required": ["size", "team"], "properties": fields_at(minor)}
        version = {"storage": True, "schema": {"openAPIV3Schema": {"properties": {"spec": spec}}}}
        (release := folder / f"volcano-v1.{minor}.0").mkdir()
        (release / "jobs.json").write_text(json.dumps({"spec": {"names": {"kind": "Job"}, "versions": [version]}}))
    return crds.definitions("volcano", folder)["JobSpec"]


def test_only_facts_are_kept(tmp_path):
    fields = {
        "size": {"type": "integer", "format": "int32", "minimum": 1, "default": 1, "description": "Prose."},
        "team": {"type": "string", "pattern": "^[a-z0-9]([-a-z0-9]*[a-z0-9])?$"},
        "owner": {"type": "string", "x-kubernetes-validations": [{"rule": "self in ['a', 'b']", "message": "Prose."}]},
        "amount": {"x-kubernetes-int-or-string": True, "pattern": "any"},
        "selector": SELECTOR,
        "status": SELECTOR,
    }
    assert facts(tmp_path, lambda minor: fields) == {
        "type": "object",
        "required": ["team"],
        "additionalProperties": False,
        "properties": {
            "size": {"type": "integer", "format": "int32", "minimum": 1},
            "team": {"type": "string", "format": "dns-label"},
            "owner": {"type": "string", "enum": ["a", "b"]},
            "amount": {"type": ["integer", "string"], "format": "quantity"},
            "selector": {"$ref": "kubernetes.json#/$defs/LabelSelector"},
            "status": {},
        },
    }


def test_fields_are_dated(tmp_path):
    found = facts(tmp_path, lambda minor: {"size": TEXT, "team": TEXT, "old" if minor < 14 else "new": TEXT})
    assert (found["properties"]["old"]["x-until"], found["properties"]["new"]["x-since"]) == ("1.13", "1.14")


def test_missing_release_is_named(tmp_path):
    with pytest.raises(SystemExit, match=r"no CRDs for kuberay 1\.4"):
        crds.definitions("kuberay", tmp_path)


@pytest.mark.parametrize(
    ("name", "good", "bad"),
    [("dns-label", "a-1", "a.b"), ("dns-name", "a-1.b", "a..b"), ("path-without-colon", "/a b", "/a:ro")],
)
def test_formats_that_stand_for_patterns(name, good, bad):
    assert (has_format(name, good), has_format(name, bad), has_format(name, "")) == (True, False, False)
