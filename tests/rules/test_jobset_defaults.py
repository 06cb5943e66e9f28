"""JobSet's webhook rewrites a JobSet before its CRD sees it. Nothing rewrites a runtime."""

import pytest

from tests.rules.cases import rules_in
from tests.rules.jobsets import as_runtime
from tests.rules.manifests import batch_job, env, jobset, step

PROBE = {"httpGet": {"port": 80, "httpHeaders": [{"name": "Accept"}]}}


@pytest.mark.parametrize(
    ("item", "rule"),
    [
        (jobset(step(), failurePolicy={"rules": [{"action": "FailJobSet"}]}), "missing-field"),
        (jobset({**step(), "name": None}), "missing-field"),
        (jobset(step(readinessProbe=PROBE)), "missing-field"),
        (jobset(step(resources={"limits": {"cpu": 0.5}})), "wrong-type"),
        (jobset(step(resources={"limits": {"memory": "1Gi "}})), "invalid-value"),
        (jobset(step(args=["a", None])), "wrong-type"),
    ],
)
def test_what_the_webhook_repairs_is_a_fault_only_in_a_runtime(item, rule):
    assert rules_in(item) == []
    assert rules_in(as_runtime(item)) == [rule]


def test_the_crd_still_refuses_a_repeated_item():
    assert rules_in(jobset(step(env=env(A="1") * 2))) == ["duplicate-name"]


def test_only_a_built_in_kind_can_do_without_a_list():
    fields = {"spec": {"podFailurePolicy": {}}, "pod": {"restartPolicy": "Never"}}
    assert rules_in(batch_job(**fields)) == []
    assert rules_in(jobset(step(**fields))) == ["missing-field"]


def test_a_pod_condition_is_true_by_default():
    policy = {"rules": [{"action": "Ignore", "onPodConditions": [{"type": "DisruptionTarget"}]}]}
    assert rules_in(batch_job({"podFailurePolicy": policy}, pod={"restartPolicy": "Never"})) == []
