"""Selectors and tolerations, on plain labels and taints."""

import pytest

from jobs_lint.kubernetes.machines import Taint
from jobs_lint.scheduling.matching import NAME_FIELD, REQUIRED, label_selector, matches, node_choice
from jobs_lint.scheduling.tolerations import taints_in, tolerates, tolerations_in
from tests.lint.kinds.support import view
from tests.rules.cases import as_yaml
from tests.rules.manifests import MORE, UNKNOWN, batch_job, expression, resource

LABELS = {"pool": "gpu", "count": "8", "hidden": None, NAME_FIELD: "gpu-1"}


def spec(**fields):
    return view(as_yaml(batch_job(pod=fields))).pods[0].spec


def affinity(*terms):
    return node_choice(spec(affinity={"nodeAffinity": {REQUIRED: {"nodeSelectorTerms": list(terms)}}}))


@pytest.mark.parametrize(
    ("words", "verdict"),
    [
        ("pool In cpu gpu", True),
        ("pool In GPU", False),
        ("pool NotIn gpu", False),
        ("zone NotIn a", True),
        ("zone Exists", False),
        ("pool DoesNotExist", False),
        ("count Gt 7", True),
        ("count Gt 8", False),
        ("count Lt 9", True),
        ("pool Lt 9", False),
        ("count Lt many", None),
        ("hidden In a", None),
        ("hidden Exists", True),
        (f"pool In {UNKNOWN}", None),
        (f"zone In {UNKNOWN}", False),
        (f"{UNKNOWN} Exists", None),
        (f"pool {UNKNOWN} a", None),
    ],
)
def test_expression(words, verdict):
    assert affinity({"matchExpressions": [expression(*words.split())]}).matches(LABELS) is verdict


def test_one_term_is_enough():
    miss, by_name = {"matchExpressions": [expression("a", "Exists")]}, expression("metadata.name", "In", "gpu-1")
    assert affinity(miss, {"matchFields": [by_name]}).matches(LABELS) is True
    assert affinity(miss, UNKNOWN).matches(LABELS) is None
    assert affinity(miss, {}).matches(LABELS) is False


def test_open_labels_are_judged_on_their_own_keys():
    choice = node_choice(spec(nodeSelector={"pool": "gpu", "zone": "a"}))
    assert (choice.matches(LABELS), choice.matches(LABELS, is_open=True)) == (False, None)
    assert choice.matches({"pool": "cpu"}, is_open=True) is False


def test_label_selector():
    def verdict(selector):
        return matches(label_selector(view(as_yaml(resource("v1", "Service", selector))).spec), LABELS)

    assert (verdict({}), verdict({"matchLabels": {"pool": "cpu"}})) == (True, False)
    assert verdict({"matchLabels": {"pool": "gpu", **MORE}}) is None


@pytest.mark.parametrize(
    ("toleration", "verdict"),
    [
        ({"key": "team", "value": "ml"}, True),
        ({"key": "team"}, False),
        ({"operator": "Exists"}, True),
        ({"key": "team", "operator": "Exists", "effect": "NoExecute"}, False),
        ({"key": "team", "value": UNKNOWN}, None),
        ({"key": "other", "value": UNKNOWN}, False),
        (UNKNOWN, None),
    ],
)
def test_toleration(toleration, verdict):
    tolerations = tolerations_in(spec(tolerations=[toleration])["tolerations"])
    assert tolerates(tolerations, Taint("team", "ml", "NoSchedule")) is verdict
    assert tolerates(tolerations, Taint("team", "ml", "PreferNoSchedule")) is True


def test_unknown_taint_is_left_out():
    listed = spec(tolerations=[{"key": "a", "effect": "NoExecute"}, {"key": UNKNOWN}])["tolerations"]
    assert taints_in(listed) == (Taint("a", "", "NoExecute"),)
