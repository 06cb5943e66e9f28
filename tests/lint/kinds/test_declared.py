"""Kinds that a config declares."""

import re
from pathlib import Path

import pytest

from jobs_lint import JobsLintError, lint_paths

DOCS = (Path(__file__).parents[3] / "docs" / "configuration.md").read_text(encoding="utf-8")
DOCUMENTED = re.search(r"(?s)```yaml\n(kinds:.*?)```", DOCS)[1]
LEADER_WORKER_SET = """\
apiVersion: leaderworkerset.x-k8s.io/v1
kind: LeaderWorkerSet
metadata: {name: fit}
spec:
  replicas: 3
  leaderWorkerTemplate:
    size: 4
    restartPolicy: RecreateGroupOnPodRestart
    volumeClaimTemplates: [{metadata: {name: scratch}}]
    workerTemplate:
      spec:
        containers:
          - name: main
            image: example.com/fit:1
            command: [torchrun, --nnodes=4, --nproc-per-node=1, --node-rank=$(LWS_WORKER_INDEX)]
            args: [--rdzv-backend=static, --master-addr=$(LWS_LEADER_ADDRESS), fit.py]
            resources: {limits: {nvidia.com/gpu: 1}}
            volumeMounts: [{name: scratch, mountPath: /scratch}]
"""
ROLES = "{group: example.com, kind: Crew, pods: [{template: 'spec.roles[].pod', count: '%s'}], volumes: [keys]}"
POD = (
    "{spec: {containers: [{name: a, image: a, resources: {limits: {nvidia.com/gpu: 1}},"
    " volumeMounts: [{name: keys, mountPath: /keys}]}]}}"
)
COUNT_GPUS = "select: [too-many-gpus]\nsettings: {too-many-gpus: {per-job: 1}}\n"


@pytest.fixture
def lint(write):
    def lint(text, config=DOCUMENTED):
        write(".jobs-lint.yaml", config)
        write("job.yaml", text)
        result = lint_paths("job.yaml")
        assert len(result.checked) == 1
        return result.findings

    return lint


def crew(roles):
    return f"apiVersion: example.com/v1beta3\nkind: Crew\nmetadata: {{name: crew}}\nspec:\n  roles: {roles}\n"


def test_sound_leader_worker_set_is_clean(lint):
    assert lint(LEADER_WORKER_SET) == []


@pytest.mark.parametrize(
    ("old", "new", "rule"),
    [
        ("image:", "imagePullPolicy: Sometimes\n            image:", "invalid-pod-value"),
        ("resources:", "resorces:", "unknown-field"),
        ("[{name: scratch, m", "[{name: data, m", "undefined-volume"),
        ("--nproc-per-node=1", "--nproc-per-node=2, --standalone", "processes-exceed-gpus"),
        ("--nnodes=4", "--nnodes=5", "launcher-flag-conflict"),
        ("$(LWS_WORKER_INDEX)", "0", "node-rank-conflict"),
        ("{name: fit}", "{name: fit, labels: [a]}", "wrong-type"),
    ],
)
def test_fault_in_a_template_that_two_roles_share_is_found_once(lint, old, new, rule):
    assert [finding.rule for finding in lint(LEADER_WORKER_SET.replace(old, new))].count(rule) == 1


@pytest.mark.parametrize(
    ("other_command", "rules"),
    [("[sleep, '60']", ["launcher-flag-conflict"]), ("[./start.sh]", []), ("[torchrun, --nnodes=3, fit.py]", [])],
)
def test_nodes_are_missing_only_if_no_other_role_may_supply_them(lint, other_command, rules):
    role = "{name: %s, size: %d, pod: {spec: {containers: [{name: a, image: a, command: %s}]}}}"
    roles = role % ("first", 2, "[torchrun, --nnodes=3, fit.py]"), role % ("second", 1, other_command)
    findings = lint(crew(f"[{', '.join(roles)}]"), f"kinds: [{ROLES % 'spec.roles[].size'}]")
    assert [finding.rule for finding in findings] == rules


def test_copies_count_towards_the_job(lint):
    (finding,) = lint(LEADER_WORKER_SET, DOCUMENTED + COUNT_GPUS)
    assert "12 GPUs" in finding.message


def test_own_template_of_a_role_wins(lint):
    text = LEADER_WORKER_SET + "    leaderTemplate: {spec: {containers: [{name: main, image: a}]}}\n"
    (finding,) = lint(text, DOCUMENTED + COUNT_GPUS)
    assert "9 GPUs" in finding.message


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("size: 4", "size: {{ .Values.size }}"),
        ("replicas: 3", "replicas: {{ .Values.replicas }}"),
        ("size: 4", "size: 4\n    leaderTemplate: {{ .Values.leader }}"),
        ("[{metadata: {name: scratch}}]", "{{ .Values.claims }}"),
    ],
)
def test_unknown_part_causes_no_finding(lint, old, new):
    assert lint(LEADER_WORKER_SET.replace(old, new)) == []


@pytest.mark.parametrize(
    "roles",
    [
        f"[{{name: a, size: 3, pod: {POD}}}, {{name: b, pod: {POD}}}]",
        f"{{a: {{size: 3, pod: {POD}}}, b: {{pod: {POD}}}}}",
    ],
)
@pytest.mark.parametrize(
    ("count", "gpus"),
    [("spec.roles[].size", 4), ("5", 10), ("spec.roles[].size + 1", 6), ("2 * ( spec.roles[].size - 1 )", 4)],
)
def test_each_item_of_a_list_or_map_has_its_own_count(lint, roles, count, gpus):
    config = f"kinds: [{ROLES % count}]\n"
    assert lint(crew(roles), config) == []
    (finding,) = lint(crew(roles), config + COUNT_GPUS)
    assert f"{gpus} GPUs" in finding.message


@pytest.mark.parametrize("roles", ["{{ .Values.roles }}", "[]", "[{name: a}]"])
def test_object_with_no_pods_to_see_is_clean(lint, roles):
    assert lint(crew(roles), f"kinds: [{ROLES % 1}]") == []


def test_policy_can_name_the_kind(lint, write):
    policy = "{name: own, message: needs a queue, match: {kinds: [LeaderWorkerSet]}, schema: {required: [queue]}}"
    write("policies.yaml", f"policies: [{policy}]")
    assert [one.rule for one in lint(LEADER_WORKER_SET, DOCUMENTED + "policies: [policies.yaml]")] == ["own"]


def test_declaration_holds_only_below_its_config(write):
    write("team/.jobs-lint.yaml", DOCUMENTED)
    for folder in ("team", "other"):
        write(f"{folder}/job.yaml", LEADER_WORKER_SET)
    assert [one.path for one in lint_paths(".").checked] == ["team/job.yaml"]


def test_namesake_of_a_built_in_kind_is_qualified(write):
    write(".jobs-lint.yaml", f"kinds: [{(ROLES % 1).replace('Crew', 'Job')}]")
    write("job.yaml", crew("[]").replace("Crew", "Job"))
    assert [one.kind for one in lint_paths("job.yaml").checked] == ["Job.example.com"]


def test_built_in_kind_keeps_its_own_checks(lint):
    text = f"apiVersion: batch/v1\nkind: Job\nmetadata: {{name: a}}\nspec: {{backofLimit: 1, template: {POD}}}"
    findings = lint(text, "kinds: [{group: batch, kind: Job, pods: [{template: spec.template}]}]")
    assert "unknown-field" in [finding.rule for finding in findings]


@pytest.mark.parametrize(
    ("declaration", "complaint"),
    [
        ("{group: example.com/v1, kind: Crew, pods: [{template: spec.pod}]}", "is no API group"),
        ("{group: example.com, kind: crews, pods: [{template: spec.pod}]}", "is no kind"),
        ("{group: example.com, kind: Crew, pods: []}", "at least 1"),
        ("{group: example.com, kind: Crew, pods: [{tempate: spec.pod}]}", "did you mean `template`"),
        ("{group: example.com, kind: Crew, pods: [{template: pod}]}", "write a path from `spec`"),
        ("{group: example.com, kind: Crew, pods: [{template: []}]}", "write a path from `spec`"),
        (ROLES % "2 * spec.size - 1", "write a number"),
        (ROLES % "spec.size / 2", "write a number"),
        (ROLES % "spec.others[].size", "not one number"),
        (f"{ROLES % 1}, {ROLES % 2}", "declared twice"),
    ],
)
def test_mistake_is_named_with_its_place(lint, declaration, complaint):
    with pytest.raises(JobsLintError, match=rf"^\.jobs-lint\.yaml:1:\d+: .*{complaint}"):
        lint(LEADER_WORKER_SET, f"kinds: [{declaration}]")
