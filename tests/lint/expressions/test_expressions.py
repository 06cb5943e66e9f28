import json
import subprocess
import sys

import pytest

from jobs_lint import JobsLintError
from tests.rules.cases import as_yaml
from tests.rules.manifests import (
    MORE,
    UNKNOWN,
    batch_job,
    elastic,
    env,
    gpus,
    jobset,
    named,
    on_stock,
    pytorch,
    replica,
    runtime,
    step,
    train_job,
    worker,
)
from tests.support import check

RESOURCES = {"limits": {"nvidia.com/gpu": 4, "memory": "64Gi"}, "requests": {"cpu": "500m"}}
JOB = named(
    pytorch(Master=replica(1), Worker=replica(3, resources=RESOURCES, args=["-a", "-b"], tty=True)),
    labels={"team": "Speech"},
)
WORKER = "object.spec.pytorchReplicaSpecs.Worker"
MAIN = f"{WORKER}.template.spec.containers[0]"


@pytest.fixture
def findings(write):
    def findings(expression, content=JOB, **fields):
        policy = {"name": "own", "message": "m", "expression": expression, **fields}
        write("policies.yaml", json.dumps({"policies": [policy]}))
        write(".jobs-lint.yaml", "policies: [policies.yaml]")
        result = check(as_yaml(content), select=["custom"])
        assert result.checked
        assert result.skipped == []
        return result.findings

    return findings


@pytest.fixture
def verdict(findings):
    """True, False, or None if neither it nor its opposite is a finding."""

    def verdict(expression, content=JOB):
        messages = [[one.message for one in findings(text, content)] for text in (expression, f"!({expression})")]
        return {"[[], ['m']]": True, "[['m'], []]": False, "[[], []]": None}[str(messages)]

    return verdict


@pytest.mark.parametrize(
    "expression",
    [
        'job.kind == "PyTorchJob" && job.name == "resnet" && job.namespace == "" && job.queue == ""',
        "job.podCount == 4 && job.gpus == 12 && job.deadlineSeconds == null",
        'job.groups.map(g, g.role) == ["Master", "Worker"]',
        "job.groups[0].cpuPerGpu == null && job.groups[0].cpu == 0",
        'job.groups[1].cpuPerGpu == 0.125 && job.groups[1].memoryPerGpu == quantity("16Gi")',
        'job.groups[1].resources == {"cpu": 0.5, "memory": quantity("64Gi"), "nvidia.com/gpu": 4}',
        'job.groups.all(g, g.images == ["example.com/train:1.0"] && g.pod.spec.containers.size() == 1)',
        "1 < 1.5 && 2.0 == 2 && 3 >= 2.5 && 2 * 0.5 == 1 && 7 / 2 == 3 && 7 / 2.0 == 3.5 && 1 in [1.0]",
        f'quantity({MAIN}.resources.requests.cpu) == quantity(0.5) && {MAIN}.tty && {MAIN}.args + ["c"] != []',
        "has(job.name) && !has(job.queue) && !has(job.deadlineSeconds) && !has(object.spec.runPolicy.suspend)",
        '"team" in job.labels && !("tier" in job.labels) && job.labels.exists(key, key.startsWith("te"))',
        'job.labels.team.lowerAscii().split("ee") == ["sp", "ch"] && job.name.matches("^r") && job.name.contains("sn")',
        "job.groups.exists_one(g, g.gpus > 0) && job.groups.filter(g, g.gpus > 0).size() == 1",
        "[1, 2.5].sum() == 3.5 && [3, 1].min() == 1 && [3, 1].max() == 3 && [].sum() == 0",
        '(job.gpus > 8 ? "large" : job.labels.none) == "large" && (job.labels.none == 1 || true)',
        '1 != "1" && [1] != [1, 2] && {"a": 1} != {"b": 1} && type(job.name) == string',
        'duration("1h") < duration("90m")',
        "[[1], [2]].all(x, x.all(x, x > 0) && x.size() == 1)",
    ],
)
def test_true(verdict, expression):
    assert verdict(expression) is True


@pytest.mark.parametrize(
    ("expression", "expected"),
    [
        ("job.gpus <= 64", None),
        ("job.podCount > 1 ? true : false", None),
        ("job.podCount > 1 || true", True),
        ("job.podCount > 1 && job.name == ''", False),
        ("object.metadata.namespace == 'a' || job.podCount > 1", None),
        ("job.groups.all(g, g.cpuPerGpu >= 8)", None),
        ("job.groups.all(g, g.gpus == 8)", False),
        ("'tier' in job.labels", None),
        ("'team' in job.labels", True),
        ("has(job.labels.tier)", None),
        ("job.labels.size() == 1", None),
        ("job.labels == {'team': 'a'}", None),
        ("job.labels.all(key, key == 'team')", None),
        ("job.labels.all(key, key == 'tier')", False),
        (f"'-a' in {MAIN}.args", True),
        (f"'-b' in {MAIN}.args", None),
        (f"{MAIN}.args[0] == '-a'", True),
        (f"{MAIN}.args[1] == '-b'", None),
        (f"{MAIN}.args.filter(a, a != '-a').size() == 0", None),
        (f"{MAIN}.args.exists_one(a, a == '-a')", None),
        (f"{MAIN}.args.map(a, a + '!').exists(a, a == '-a!')", True),
    ],
)
def test_unknown_hides_only_what_it_can_change(verdict, expression, expected):
    job = worker(UNKNOWN, resources={"limits": {"nvidia.com/gpu": 4, "cpu": UNKNOWN}}, args=["-a", "{{ .flag }}"])
    assert verdict(expression, named(job, labels={"team": "a", **MORE})) is expected


@pytest.mark.parametrize(
    ("expression", "field"),
    [
        ("job.gpus <= 8", "Worker.replicas"),
        ("8 >= job.gpus", "Worker.replicas"),
        (
            "job.groups.all(g, g.gpus == 0 || g.cpuPerGpu >= 8)",
            "Worker.template.spec.containers[0].resources.requests.cpu",
        ),
        ("job.groups.all(g, g.gpus == 0 || 'a/b' in g.resources)", "resources.limits.a/b"),
        ("job.groups.all(g, g.images.all(i, i.startsWith(job.name)))", "Master.template.spec.containers[0].image"),
        ("!job.groups.exists(g, g.gpus == 4)", "resources.limits.nvidia.com/gpu"),
        ("job.labels.team == job.name", "metadata.labels.team"),
        ("job.labels.tier == 'a' && job.name != ''", "metadata.labels.tier"),
        ("job.queue != ''", "metadata.labels.kueue.x-k8s.io/queue-name"),
        ("job.deadlineSeconds < 60", "spec.runPolicy.activeDeadlineSeconds"),
        (f"{MAIN}.args.exists(a, a == '-c')", "containers[0].args"),
        (f"{MAIN}.args[1] == '-c'", "containers[0].args[1]"),
        (f"{MAIN}.args[2] == '-c'", "containers[0].args"),
        ("false", "metadata.name"),
    ],
)
def test_finding_lands_on_the_field_that_decides(findings, expression, field):
    assert [(one.message, one.field[-len(field) :]) for one in findings(expression)] == [("m", field)]


def test_message_shows_values(findings):
    message = "{{ g.role }}: {{g.cpu}} of {{ job.groups.map(g, g.count) }}, {{ g.cpu > 1 }}, {{ job.labels }} {a}"
    (finding,) = findings(
        "job.groups.all(g, g.gpus == 0)", message=message, help="{{ job.deadlineSeconds }} {{ job.labels.a }}"
    )
    assert (finding.message, finding.help) == ("Worker: 0.5 of 1, 3, false, {team: Speech} {a}", "none ?")


def test_message_shows_no_secret(findings):
    job = worker(env=env(HF_TOKEN="hunter2hunter2"))
    (finding,) = findings("false", job, message=f"it is {{{{ {MAIN}.env[0].value }}}} in {{{{ {MAIN} }}}}")
    assert "hunter2" not in finding.message


@pytest.mark.parametrize(
    ("when", "messages"),
    [
        ("job.gpus > 8", ["m"]),
        ("job.gpus > 12", []),
        ("job.labels.tier == 'a'", []),
        ("job.name > 1", ["the policy's `when` fails on this job: an operation does not take a string and a number"]),
    ],
)
def test_when(findings, when, messages):
    assert [one.message for one in findings("false", when=when)] == messages


DIGITS = str(list(range(100)))


@pytest.mark.parametrize(
    ("expression", "reason"),
    [
        ("job.gpus", "neither true nor false"),
        ("job.gpus && true", "neither true nor false"),
        (f"{MAIN}.resources.limits.memory > 1", "does not take a string and a number"),
        ("job.name * 2 == ''", "does not take a string and a number"),
        ("1 in job.gpus", "does not take a number and a number"),
        ("job.gpus.sum() == 1", "does not take a number"),
        ("job.gpus / 0 == 1", "divide by zero"),
        ("quantity(job.name) > 1", "`resnet` is not a quantity"),
        ("job.gpus.all(x, true)", "needs a list or a map"),
        ("job.groups[0.5].gpus == 0", "must be an integer"),
        ("dyn(job.name).a == 0", "has no such fields"),
        ("job.groups.filter(g, g.role > 1) == []", "does not take a string and a number"),
        (f"{DIGITS}.all(a, {DIGITS}.all(b, {DIGITS}.all(c, true)))", "more than 200,000 steps"),
        ("['a']" + ".map(x, x + x)" * 40 + " == []", "too large a value"),
    ],
)
def test_failure_is_never_passed(findings, expression, reason):
    (finding,) = findings(expression)
    assert finding.message.startswith("the policy's `expression` fails on this job: ")
    assert reason in finding.message


@pytest.mark.parametrize(
    ("expression", "complaint"),
    [
        ("job.gpus <=", "not valid CEL"),
        ("job.gpus = 1", "not valid CEL, at `= 1`"),
        ("job.gpu <= 8", "there is no field `gpu`; did you mean `gpus`?"),
        ("job['podcount'] > 1", "did you mean `podCount`?"),
        ("true || job.groups.all(g, g.cpusPerGpu > 1)", "did you mean `cpuPerGpu`?"),
        ("job.groups.filter(g, true).map(g, g.pod)[0].spec.hostNetwrok", "did you mean `hostNetwork`?"),
        ("job.groups.all(g, g.pod.spec.containers.all(c, has(c.imagee)))", "did you mean `image`?"),
        ("job.groups.gpus == 1", "is a list or a plain value"),
        ("object.spec.runPolcy.suspend", "did you mean `runPolicy`?"),
        ("object.metdata.name == ''", "did you mean `metadata`?"),
        ("jobs.gpus > 1", "there is no variable `jobs`; did you mean `job`?"),
        ("job.groups.all(g, true) && g.gpus > 1", "there is no variable `g`"),
        ("job.name.startswith('a')", "did you mean `startsWith`?"),
        ("job.groups.all(g.gpus > 1)", "takes a name and an expression"),
        ("has(job.labels['a'])", "takes one field"),
        ("quantity('64GB') > 1", "`64GB` is not a quantity"),
        ("job.name.matches('(')", "not a pattern"),
        ("Pod{name: 1} == 1", "no messages"),
        ("!" * 2000 + "true", "nested too deeply"),
    ],
)
def test_mistake_is_named_when_the_config_is_loaded(findings, expression, complaint):
    with pytest.raises(JobsLintError, match=r"^policies.yaml:1:\d+: ") as raised:
        findings(expression, "")
    assert complaint in str(raised.value)


def test_mistake_in_a_message_or_for_the_named_kinds(findings):
    with pytest.raises(JobsLintError, match="did you mean `gpus`"):
        findings("true", message="{{ job.gpu }}")
    with pytest.raises(JobsLintError, match="no field `runPolicy`"):
        findings("has(object.spec.runPolicy)", match={"kinds": ["TrainJob"]})
    assert findings("has(object.spec.podSpecOverrides)", match={"kinds": ["TrainJob"]}) == []  # of an older release


class TestTrainJob:
    def test_with_its_runtime_unknown_it_is_judged_by_what_it_says(self, verdict):
        job = train_job(numNodes=16, resourcesPerNode=gpus(8))
        assert verdict("job.gpus == 128 && job.podCount == 16", job) is True
        assert verdict("job.groups.all(g, g.cpu > 0)", job) is None
        assert verdict("job.gpus > 0", train_job(numNodes=16)) is None

    def test_runtime_is_judged_only_where_it_is_named(self, findings):
        pair = [train_job(numNodes=2), runtime(step(resources=gpus(8)))]
        (finding,) = findings("job.groups.all(g, g.gpus < 8)", pair)
        assert (finding.object, finding.field) == ("TrainJob/resnet", "spec.runtimeRef.name")
        named_kinds = {"kinds": ["ClusterTrainingRuntime"]}
        assert [one.object for one in findings("false", pair, match=named_kinds)] == ["ClusterTrainingRuntime/base"]

    def test_what_rests_on_a_stock_runtime_is_a_warning(self, findings):
        job = on_stock("torch-distributed", numNodes=16, resourcesPerNode=gpus(8))
        assert [one.severity for one in findings("job.gpus <= 64", job)] == ["error"]
        assert [one.severity for one in findings("job.groups.all(g, has(g.pod.spec.volumes))", job)] == ["warning"]


def limited(seconds):
    return {"activeDeadlineSeconds": seconds}


@pytest.mark.parametrize(
    ("job", "seconds"),
    [
        (batch_job(limited(60), pod=limited(90)), 60),
        (batch_job(pod=limited(90)), 90),
        (named(batch_job(limited(60)), labels={"kueue.x-k8s.io/max-exec-time-seconds": "30"}), 30),
        (jobset(step("a", spec=limited(60)), step("b", spec=limited(90))), 90),
        (jobset(step("a", spec=limited(60)), step("b")), "null"),
        ([train_job(), runtime(step(spec=limited(60)))], 60),
    ],
)
def test_deadline(verdict, job, seconds):
    assert verdict(f"job.deadlineSeconds == {seconds}", job) is True


def test_elastic_job_counts_at_its_largest(verdict):
    assert verdict("job.podCount == 8", elastic(2, maxReplicas=8, metrics=[{"type": "Resource"}])) is True


def test_library_is_imported_only_for_an_expression(write):
    def is_imported(test):
        write("policies.yaml", f"policies: [{{name: own, message: m, {test}}}]")
        script = "import sys, jobs_lint; jobs_lint.lint_text(''); print('celpy' in sys.modules)"
        return subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout.strip()

    write(".jobs-lint.yaml", "policies: [policies.yaml]")
    assert (is_imported("schema: {}"), is_imported("expression: 'true'")) == ("False", "True")
