"""The pods that Trainer builds for a TrainJob."""

import pytest

from tests.lint.kinds.support import injected, manifest, replicated, view

TRAINER_STEP = "metadata: {labels: {trainer.kubeflow.org/trainjob-ancestor-step: trainer}},"


def train_job(trainer, *jobs, policy="numNodes: 2, torch: {}", spec=""):
    version = "trainer.kubeflow.org/v1alpha1"
    text = manifest(version, "TrainJob", f"runtimeRef: {{name: stock}}, trainer: {trainer}")
    runtime = f"mlPolicy: {{{policy}}}, template: {{spec: {{{spec} replicatedJobs: [{', '.join(jobs)}]}}}}"
    return f"{text}---\n{manifest(version, 'ClusterTrainingRuntime', runtime, 'stock')}" if jobs else text


NODE = replicated("node", step=TRAINER_STEP)
MPI_JOBS = (replicated("launcher", step=TRAINER_STEP), replicated("node"))
HEAD_DECIDES = "successPolicy: {operator: All, targetReplicatedJobs: [head]},"


@pytest.mark.parametrize(
    ("text", "groups", "decider"),
    [
        (train_job("{numNodes: 4}"), {"node": 4}, None),
        (train_job("{}"), {"node": None}, None),
        (train_job("{}", NODE), {"node": 2}, "node"),
        (train_job("{numNodes: 4}", replicated("head"), NODE, spec=HEAD_DECIDES), {"head": 1, "node": 4}, "head"),
        (train_job("{numNodes: 4}", *MPI_JOBS, policy="mpi: {}"), {"launcher": 1, "node": 4}, None),
        (
            train_job("{numNodes: 4}", *MPI_JOBS, policy="mpi: {runLauncherAsNode: true}"),
            {"launcher": 1, "node": 3},
            None,
        ),
        (
            train_job("{numNodes: 1}", *MPI_JOBS, policy="mpi: {runLauncherAsNode: true}"),
            {"launcher": 1, "node": 1},
            None,
        ),
    ],
)
def test_which_pods_exist_and_which_end_the_job(text, groups, decider):
    job = view(text)
    assert {group.role: group.count and group.count.value for group in job.groups} == groups
    assert (job.deciding_group and job.deciding_group.role) == decider


@pytest.mark.parametrize(
    ("text", "index", "name"),
    [
        (train_job("{}", NODE), 1, "fit-node-0-1.fit"),
        (train_job("{}"), 1, None),
    ],
)
def test_host_name(text, index, name):
    assert view(text).groups[-1].host_name(index) == name


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            train_job("{numProcPerNode: 8}", NODE),
            {
                "JOB_COMPLETION_INDEX": "1",
                "PET_NNODES": "2",
                "PET_NPROC_PER_NODE": "8",
                "PET_NODE_RANK": "1",
                "PET_MASTER_ADDR": "fit-node-0-0.fit",
                "PET_MASTER_PORT": "29500",
            },
        ),
        (
            train_job("{command: [tune, run]}", NODE),
            {"JOB_COMPLETION_INDEX": "1", "PET_NNODES": "2", "PET_NPROC_PER_NODE": None, "PET_NODE_RANK": "1"},
        ),
        (train_job("null", NODE), {"JOB_COMPLETION_INDEX": "1"}),
        (train_job("{}"), {}),
    ],
)
def test_variables(text, expected):
    assert injected(text) == expected


BASE = "command: [a], env: [{name: A, value: a}, {name: B, value: b}], resources: {limits: {cpu: 1, memory: 1Gi}}"
TRAINER = "{image: mine, env: [{name: A, value: mine}], resourcesPerNode: {limits: {cpu: 2}, requests: {cpu: 1}}}"


@pytest.mark.parametrize(("release", "limits"), [("2.2", {"cpu": 2}), ("2.3", {"cpu": 2, "memory": "1Gi"})])
def test_train_jobs_pod_is_the_runtimes_with_its_own_settings(release, limits):
    job = view(train_job(TRAINER, replicated("node", step=TRAINER_STEP, container=BASE)), trainer=release)
    (container,) = job.groups[0].pod.containers
    assert container.node.data() == {
        "name": "node",
        "image": "mine",
        "command": ["a"],
        "env": [{"name": "B", "value": "b"}, {"name": "A", "value": "mine"}],
        "resources": {"limits": limits, "requests": {"cpu": 1}},
    }
    assert container.image is job.trainer["image"]
    assert job.runtime.jobs[0].pod.containers[0].image.text == "base"


@pytest.mark.parametrize(("mpi", "cpus"), [("{}", None), ("{runLauncherAsNode: true}", 2)])
def test_mpi_workers_take_resources_only_where_the_launcher_is_a_node(mpi, cpus):
    (worker,) = view(train_job(TRAINER, *MPI_JOBS, policy=f"mpi: {mpi}")).groups[1].pod.containers
    assert (worker.image.text, worker.limits["cpu"].value) == ("base", cpus)


def test_without_its_runtime_nothing_is_missing_from_a_train_jobs_pod():
    job = view(train_job(TRAINER))
    pod = job.groups[0].pod
    assert (pod.containers[0].image.text, pod.containers[0].limits["cpu"].value) == ("mine", 2)
    assert pod.containers[0].node["command"].unknown and pod.spec["volumes"].unknown and not job.lists_every_group
