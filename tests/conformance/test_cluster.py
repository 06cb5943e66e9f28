"""Puts the `schema` and `pod` fixtures before a real API server. Opt in by setting JOBS_LINT_CRDS."""

import json
import os
from pathlib import Path

import pytest

from jobs_lint.syntax.documents import read
from jobs_lint.syntax.extents import split
from jobs_lint.syntax.source import Source
from jobs_lint_rules import all_rules
from tests.conformance.cluster import running
from tests.support import RULE_FIXTURES

pytestmark = pytest.mark.skipif("JOBS_LINT_CRDS" not in os.environ, reason="needs JOBS_LINT_CRDS and kube-apiserver")

RULES = {rule.name for rule in all_rules() if rule.group in ("schema", "pod") and rule.severity == "error"}
# Only the kind's own controller would refuse these, and none runs here.
NEEDS_A_CONTROLLER = {
    "generated-name-too-long/bad-train-job",
    "undefined-volume/bad-unpatched",
    "invalid-value/bad-dependency",
    "invalid-exclusive-placement/bad",
    "invalid-volcano-addition/bad",
}
CASES = [
    fixture
    for fixture in RULE_FIXTURES
    if fixture.rule in RULES and str(fixture) not in NEEDS_A_CONTROLLER and not fixture.options["targets"]
    if fixture.text.startswith("apiVersion") and "{{" not in fixture.text and "kubedl" not in fixture.text
]
# The server has no say on their other rules, but must take what those call good.
SOUND = [
    fixture
    for fixture in RULE_FIXTURES
    if fixture.path.name.startswith("good") and not fixture.options["targets"]
    if fixture.text.startswith(("apiVersion: ray.io/v1\n", "apiVersion: batch.volcano.sh/"))
]


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    folder = Path(os.environ["JOBS_LINT_CRDS"])
    releases = ("training-operator-v1.9", "trainer-v2.3", "jobset-v0.12", "kuberay-v1.7", "volcano-v1.15")
    files = [path for release in releases for path in folder.glob(f"{release}*/*.json")]
    with running(tmp_path_factory.mktemp("cluster"), [json.loads(path.read_text()) for path in files]) as cluster:
        yield cluster


def with_its_pods(item):
    """An object, and then what JobSet or the training operator would make for it."""
    yield item
    for job in item["spec"].get("replicatedJobs", ()):
        spec = {"completionMode": "Indexed", **job["template"]["spec"]}
        spec["template"]["spec"].setdefault("restartPolicy", "OnFailure")
        metadata = {"name": f"{item['metadata']['name']}-{job['name']}-0"}
        yield {"apiVersion": "batch/v1", "kind": "Job", "metadata": metadata, "spec": spec}
    for role, replica in item["spec"].get("pytorchReplicaSpecs", {}).items():
        template, name = replica["template"], f"{item['metadata']['name']}-{role.lower()}-0"
        metadata = {**template.get("metadata", {}), "name": name}
        spec = {**template["spec"], "restartPolicy": replica.get("restartPolicy", "Never")}
        yield {"apiVersion": "v1", "kind": "Pod", "metadata": metadata, "spec": spec}
        yield {"apiVersion": "v1", "kind": "Service", "metadata": {"name": name}, "spec": {"clusterIP": "None"}}


@pytest.mark.parametrize("fixture", list(dict.fromkeys(CASES + SOUND)), ids=str)
def test_server_agrees(fixture, cluster):
    items = (read(extent).root.data() for extent in split(Source("", fixture.text)))
    refusal = next(filter(None, (cluster.dry_run(one) for item in items for one in with_its_pods(item))), None)
    assert bool(refusal) == bool(fixture.expected), refusal
