"""The JobSet, Job and pod rules on a TrainJob as merged with its runtime."""

from pathlib import Path

import pytest

from jobs_lint.kinds.jobset import ReplicatedJob
from jobs_lint.kinds.trainer.built import BuiltJobSet
from jobs_lint.kubernetes.pods import Container, Pod
from tests.lint.kinds.support import view
from tests.rules.cases import alarms, as_yaml, given, report, reported_on, rules_in, severities_of
from tests.rules.manifests import (
    UNKNOWN,
    container,
    env,
    gpus,
    named,
    on_stock,
    patched,
    runtime,
    step,
    train_job,
    with_jobset,
)
from tests.support import check

MOUNT = [{"name": "data", "mountPath": "/data"}]
SCRATCH = {"volumes": [{"name": "data", "emptyDir": {}}]}
CLAIM = [{"name": "data", "persistentVolumeClaim": {"claimName": "data"}}]
NO_SOURCE = [{"name": "SEED", "valueFrom": {}}]


def found(*objects, **targets):
    findings = check(as_yaml(list(objects)), targets=targets).findings
    return [(one.rule, one.severity, one.object.partition("/")[0]) for one in findings]


def built(job, base):
    return next(one for one in view(as_yaml([job, base])).parts() if type(one) is BuiltJobSet)


def test_faults_that_only_the_merge_has(pin):
    small = runtime(step(resources={"requests": {"memory": "8Gi"}}))
    guarded = runtime(step(securityContext={"allowPrivilegeEscalation": False}))
    privileged = patched(containers=[{"name": "node", "securityContext": {"privileged": True}}])
    coordinated = with_jobset(runtime(), coordinator={"replicatedJob": "node", "podIndex": 2})
    sections = [
        report("invalid-volume", second_source=[runtime(step(pod=SCRATCH)), patched(volumes=CLAIM)]),
        report("invalid-security-context", privileged=[guarded, privileged]),
        report("invalid-resources", low_limit=[small, train_job(resourcesPerNode={"limits": {"memory": "4Gi"}})]),
        report(
            "invalid-value",
            negative_nodes=[runtime(), train_job(numNodes=-1)],
            negative_nodes_on_a_stock_runtime=on_stock("torch-distributed", numNodes=-1),
        ),
        report("generated-name-too-long", coordinator=[coordinated, named(train_job(numNodes=3), "a" * 27)]),
    ]
    pin("trainer/merges", "\n".join(sections))
    assert [kind for *_, kind in found(coordinated, train_job(numNodes=2))] == ["TrainJob"]
    assert found(coordinated, train_job(numNodes=3)) == found(coordinated, train_job(numNodes=UNKNOWN)) == []


def test_a_fault_of_the_runtime_is_reported_once():
    broken = runtime(step(imagePullPolicy="Sometimes"))
    jobs = [named(patched(serviceAccountName="a"), name) for name in "ab"]
    assert found(broken, *jobs) == [("invalid-pod-value", "error", "ClusterTrainingRuntime")]


def test_a_fault_of_the_train_job_is_reported_once():
    assert rules_in([runtime(), train_job(env=NO_SOURCE)]) == ["invalid-env"]
    assert rules_in([runtime(), patched(containers=[{"name": "main", "volumeMounts": []}])]) == ["runtime-mismatch"]
    assert rules_in([runtime(), named(train_job(), "a" * 64)]) == ["invalid-job-name"]


def test_a_lack_of_the_runtime_is_reported_for_each_job_that_leaves_it():
    lacking = runtime(step(volumeMounts=MOUNT, resources={"requests": {"nvidia.com/gpu": 1}}))
    filling = patched(**SCRATCH)
    filling["spec"]["trainer"] = {"resourcesPerNode": gpus(1)}
    assert found(lacking) == found(lacking, filling) == []
    rules = sorted(found(lacking, train_job()))
    assert rules == [("invalid-resources", "error", "TrainJob"), ("undefined-volume", "error", "TrainJob")]


def test_a_finding_lands_in_the_runtimes_own_file():
    Path("runtime.yaml").write_text(as_yaml(runtime(step(volumeMounts=MOUNT))))
    Path("job.yaml").write_text(text := as_yaml(patched(serviceAccountName="a")))
    (finding,) = check(text, path=Path("job.yaml")).findings
    assert (finding.path, finding.object) == ("runtime.yaml", "TrainJob/resnet")
    assert finding.excerpt.text.strip() == "- name: data"
    assert [place.path for place in finding.related] == ["job.yaml"]


def test_a_value_that_every_job_replaces_is_not_certain(pin):
    broken, replacing = runtime(step(env=NO_SOURCE)), train_job(env=env(SEED="1"))
    pin("trainer/replaced", report("invalid-env", replaced=[broken, replacing]))
    elsewhere = train_job(reference={"name": "other"}, env=env(SEED="1"))
    for jobs in ([], [train_job()], [replacing, named(train_job(), "other")], [elsewhere], [replacing, broken]):
        assert set(severities_of("invalid-env", [broken, *jobs])) == {"error"}


@pytest.mark.parametrize(
    ("ports", "policy", "severity"),
    [
        ([{"containerPort": 70000}], "torch", "warning"),
        ([{"containerPort": 29500, "name": "No_Name"}], "jax", "warning"),
        ([{"containerPort": 70000, "name": "web"}], "torch", "error"),
        ([{"containerPort": 80}, {"containerPort": 70000}], "torch", "error"),
        ([{"containerPort": 70000}], "mpi", "error"),
    ],
)
def test_trainers_port_takes_the_place_of_another(ports, policy, severity):
    objects = [runtime(step(ports=ports), **{policy: {}}), train_job(numNodes=1)]
    assert severities_of("invalid-port", objects) == [severity]


def test_what_trainer_does_not_copy_is_not_judged():
    reference = {"fieldRef": {"apiVersion": "v2", "fieldPath": "metadata.name"}}
    job = train_job(
        env=[{"name": "A", "value": "1", "valueFrom": reference}], resourcesPerNode={"claims": [{"name": "a"}]}
    )
    assert rules_in([runtime(), job]) == ["dropped-trainer-setting"] * 2


def test_counts_are_as_trainer_sets_them():
    base = runtime(step(spec={"completions": 1}), step("side", None, replicas=0, spec={"parallelism": 2}))
    jobs = built(train_job(numNodes=3), base).jobset.jobs
    assert [job.entry["replicas"].value for job in jobs] == [None, 1]
    assert [(job.node["parallelism"].value, job.node["completions"].value) for job in jobs] == [(3, 3), (2, 2)]


def test_unchanged_pods_and_containers_are_not_visited_again():
    def visited(job):
        base = runtime(step(pod={"initContainers": [container("setup")]}), step("side", None))
        parts = [one for one in built(job, base).parts() if type(one) in (Pod, Container)]
        return [one.name.text if type(one) is Container else "pod" for one in parts]

    jobs = built(train_job(numNodes=2), runtime(step(), step("side", None))).parts()
    assert [one.role for one in jobs if type(one) is ReplicatedJob] == ["node"]
    assert visited(train_job(numNodes=2)) == ["node"]
    assert visited(patched("side", serviceAccountName="a")) == ["node", "pod", "side"]


def test_an_unknown_patch_hides_what_it_may_change():
    assert not alarms("invalid-volume", job=[runtime(step(pod=SCRATCH)), patched(UNKNOWN, volumes=CLAIM)])
    assert not alarms("undefined-volume", job=[runtime(step(volumeMounts=MOUNT)), patched(volumes=UNKNOWN)])


def test_a_request_needs_its_own_limit_until_resources_are_merged():
    job = train_job(resourcesPerNode={"requests": {"nvidia.com/gpu": 2}})
    assert reported_on("invalid-resources", [runtime(step(resources=gpus(2))), job], "trainer") == "2.0 to 2.2"
    assert severities_of("invalid-resources", [runtime(), job]) == ["error"]
    assert severities_of("invalid-resources", job) == ["warning"]
    assert severities_of("invalid-resources", given(job, trainer="2.2")) == ["error"]


def test_an_image_that_no_train_job_can_give(pin):
    cases = report(
        "missing-image",
        another_job=runtime(step(), step("side", None, image=None)),
        init_container=runtime(step(pod={"initContainers": [{"name": "node"}]}, name="node")),
        emptied=[runtime(), train_job(image="")],
    )
    pin("trainer/images", cases)
    assert not alarms(
        "missing-image",
        trainer=runtime(step(image=None)),
        unknown_label=runtime(step(ancestor=UNKNOWN, image=None)),
        unknown_name=runtime(step(name=UNKNOWN, image=None)),
    )


@pytest.mark.parametrize(("length", "severities"), [(48, []), (49, ["warning"]), (51, ["warning"]), (52, ["error"])])
def test_a_long_name_is_certain_only_if_no_runtime_has_room(length, severities):
    for job in (train_job(), on_stock("torch-distributed")):
        assert severities_of("generated-name-too-long", named(job, "a" * length)) == severities


def test_labels_for_the_jobset():
    metadata = {"labels": {"team": "speech & audio"}}
    patch = {"manager": "a.b/c", "trainingRuntimeSpec": {"template": {"metadata": metadata}}}
    for objects in ([], [runtime()]):
        assert [one[1:] for one in found(*objects, train_job({"runtimePatches": [patch]}))] == [("error", "TrainJob")]
        assert [one[1:] for one in found(*objects, train_job(metadata), trainer="2.1")] == [("error", "TrainJob")]
    base = runtime()
    base["spec"]["template"]["metadata"] = metadata
    assert found(base, train_job()) == [("invalid-metadata", "error", "ClusterTrainingRuntime")]


def test_flux_names_a_volume_after_the_job():
    for length, rules in ((47, []), (48, ["generated-name-too-long"])):
        assert rules_in([runtime(flux={}), named(train_job(numNodes=2), "a" * length)]) == rules


def test_one_slip_is_not_also_reported_as_its_consequence():
    downloading = train_job({"initializer": {"model": {"storageUri": "hf://a/b"}}})
    misnamed = runtime(step(), step("model-initializer", "model-initializer", name="main"))
    assert rules_in([misnamed, downloading]) == ["invalid-runtime"]
    assert rules_in(runtime(step(pod={"containers": []}))) == ["missing-field"]
    assert rules_in(runtime(step("Node", name="node"))) == ["invalid-job-name"]
    assert rules_in(with_jobset(runtime(), network={"subdomain": "Pods"})) == ["invalid-value"]
    launching = train_job(command=["torchrun", "fit.py"], numProcPerNode="all")
    assert rules_in(given(runtime(), launching, trainer="2.1")) == ["runtime-mismatch"]
