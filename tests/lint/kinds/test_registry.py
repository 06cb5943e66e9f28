"""A kind needs one record, and no other change."""

import pytest

from jobs_lint import JobsLintError
from jobs_lint.config.settings import Options
from jobs_lint.engine.linter import Input, Linter, Plan
from jobs_lint.kinds.records import KindRecord, Version
from jobs_lint.kinds.registry import Registry, built_in_kinds
from jobs_lint.kubernetes.pods import Pod
from jobs_lint.kubernetes.workloads import PodGroup, Workload
from jobs_lint.schemas.shapes import Consumer, SchemaRelease, Shape
from jobs_lint.views.numbers import number_at
from jobs_lint_rules import all_rules


class Swarm(Workload):
    def __init__(self, origin):
        super().__init__(origin)
        self.members = PodGroup("member", number_at(self.spec["size"], 1), Pod(self.spec["member"], self))

    @property
    def groups(self):
        return [self.members]


def swarm_schema(targets):
    member = {"$ref": "kubernetes.json#/$defs/PodTemplateSpec"}
    spec = {"type": "object", "properties": {"size": {"type": "integer"}, "member": member}}
    release = SchemaRelease("kubernetes", targets.kubernetes, Consumer.CRD)
    return Shape({"type": "object", "properties": {"spec": spec}}, "kubernetes", release)


SWARM = KindRecord("hive.example.com", "Swarm", "Examples", (Version("v1", Swarm, swarm_schema),))
MANIFEST = """\
apiVersion: hive.example.com/v1
kind: Swarm
metadata: {name: bees}
spec:
  size: 9
  member:
    spec:
      hostNetwork: true
      containers:
        - name: bee
          image: example.com/bee:1
          resources: {limits: {nvidia.com/gpu: 8}}
          volumeMounts: [{name: honey, mountPath: /honey}]
          tty: maybe
"""
POLICY = """\
policies:
  - name: no-host-network
    message: pods may not use the host's network
    match: {kinds: [%s], each: pod}
    schema: {properties: {spec: {properties: {hostNetwork: {const: false}}}}}
"""


def check(text, record=SWARM, **options):
    registry = Registry([*built_in_kinds().records, record])
    linter = Linter(Plan(all_rules, Options(**options), [], kinds=lambda: registry))
    return linter.check(Input("swarm.yaml", data=text.encode()))


def found(text, record=SWARM, **options):
    return sorted((finding.line, finding.rule) for finding in check(text, record, **options).findings)


@pytest.fixture
def policy_for(write):
    def policy_for(kind):
        write(".jobs-lint.yaml", "policies: [policies.yaml]")
        write("policies.yaml", POLICY % kind)

    return policy_for


def test_schema_pod_rules_and_policies_apply_to_a_new_kind(policy_for):
    policy_for("Swarm")
    assert found(MANIFEST, extend_select=["too-many-gpus"]) == [
        (5, "too-many-gpus"),
        (8, "no-host-network"),
        (13, "undefined-volume"),
        (14, "wrong-type"),
    ]
    assert [(one.kind, one.name) for one in check(MANIFEST).checked] == [("Swarm", "bees")]


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("kind: Swarm", "kind: Swarms", (2, "unknown-kind")),
        ("example.com/v1", "example.com/v2", (1, "unknown-kind")),
        ("  size: 9", "\tsize: 9", (5, "invalid-yaml")),
    ],
)
def test_near_misses_and_broken_files_of_a_new_kind_are_reported(old, new, expected):
    assert found(MANIFEST.replace(old, new)) == [expected]


def test_another_groups_job_has_a_name_of_its_own(policy_for):
    other_job, text = SWARM._replace(name="Job", is_qualified=True), MANIFEST.replace("Swarm", "Job")
    assert {finding.object for finding in check(text, other_job).findings} == {"Job.hive.example.com/bees"}
    policy_for("Job")
    assert found(text, other_job, select=["custom"]) == []
    policy_for("Job.hive.example.com")
    assert found(text, other_job, select=["custom"]) == [(8, "no-host-network")]


@pytest.mark.parametrize(
    "record", [SWARM._replace(name="Job"), SWARM._replace(group="batch", name="Job", is_qualified=True)]
)
def test_kind_cannot_take_a_name_that_is_in_use(record):
    with pytest.raises(ValueError, match="already a kind called Job"):
        Registry([*built_in_kinds().records, record])


@pytest.mark.parametrize(("kind", "advice"), [("Swam", "did you mean `Swarm`"), ("ConfigMap", "use `PyTorchJob`")])
def test_policy_can_match_only_kinds_that_make_pods(kind, advice, policy_for):
    policy_for(kind)
    with pytest.raises(JobsLintError, match=f"policies.yaml:4:21: no kind of job is called `{kind}`; {advice}"):
        check(MANIFEST)


def test_component_with_a_slip_in_its_only_telling_key_is_read():
    text = "inputs: [{name: rows}]\nimplemention:\n  container: {image: a, args: [{inputValue: rows}]}\n"
    assert found(text) == [(2, "unknown-field")]
