import json

import pytest

from tests.rules.cases import as_yaml
from tests.rules.manifests import experiment, named, worker
from tests.support import check

FAULTY = worker(imagePullPolicy="Sometimes")


def ignoring(names):
    return named(FAULTY, annotations={"jobs-lint/ignore": names})


def rules_in(text):
    return [finding.rule for finding in check(text, ignore=["katib"]).findings]


@pytest.mark.parametrize("layout", [as_yaml, json.dumps])
@pytest.mark.parametrize("names", ["invalid-pod-value", "pod", "all"])
def test_annotation_silences_a_rule_or_group(layout, names):
    assert rules_in(layout(ignoring(names))) == []


def test_annotation_covers_its_own_object_alone():
    items = [FAULTY, ignoring("pod"), FAULTY]
    assert rules_in(as_yaml(items)) == ["invalid-pod-value"] * 2
    assert rules_in(as_yaml({"apiVersion": "v1", "kind": "List", "items": items})) == ["invalid-pod-value"] * 2


def test_annotation_works_inside_a_wrapper():
    assert "invalid-pod-value" in rules_in(as_yaml(experiment(FAULTY)))
    assert "invalid-pod-value" not in rules_in(as_yaml(experiment(ignoring("pod"))))


def test_idle_and_unknown_names_are_reported_where_they_stand():
    findings = check(as_yaml(ignoring("pod, idle-gpus idle-gpu"))).findings
    assert [(one.line, one.column, one.message) for one in findings] == [
        (6, 28, "nothing here is reported by `idle-gpus`"),
        (6, 38, "there is no rule `idle-gpu`"),
    ]
