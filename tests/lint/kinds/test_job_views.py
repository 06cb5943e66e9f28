"""The questions that every kind of job answers."""

import pytest

from jobs_lint.kinds.registry import built_in_kinds
from jobs_lint.syntax.extents import split
from jobs_lint.syntax.source import Source
from jobs_lint.targets import Targets
from jobs_lint.workspace.workspace import Workspace

TRAINER_STEP = "metadata: {labels: {trainer.kubeflow.org/trainjob-ancestor-step: trainer}},"


def view(text, **releases):
    """The first object in a file."""
    targets = Targets().updated({name.replace("_", "-"): release for name, release in releases.items()})
    workspace = Workspace([], built_in_kinds(), lambda path: targets)
    return workspace.load(next(split(Source("job.yaml", text)))).resources[0]


def manifest(api_version, kind, spec, name="fit"):
    return f"apiVersion: {api_version}\nkind: {kind}\nmetadata: {{name: {name}}}\nspec: {{{spec}}}\n"


def template(container="name: main", pod=""):
    return f"template: {{spec: {{{pod} containers: [{{image: base, {container}}}]}}}}"


def kubeflow(kind, key, container, spec="", version="v1", **counts):
    replicas = ", ".join(f"{role}: {{replicas: {count}, {template(container)}}}" for role, count in counts.items())
    return manifest(f"kubeflow.org/{version}", kind, f"{spec} {key}ReplicaSpecs: {{{replicas}}}")


def pytorch(spec="", container="", **counts):
    return kubeflow("PyTorchJob", "pytorch", f"name: pytorch, {container}", spec, **counts)


def batch(spec="", pod="subdomain: net,"):
    return manifest("batch/v1", "Job", f"parallelism: 3, {spec} {template(pod=pod)}")


def replicated(name, entry="", spec="", step="", container=""):
    return f"{{name: {name}, {entry} template: {{{step} spec: {{{spec} {template(f'name: node, {container}')}}}}}}}"


def jobset(*jobs, spec=""):
    return manifest("jobset.x-k8s.io/v1alpha2", "JobSet", f"{spec} replicatedJobs: [{', '.join(jobs)}]")


def train_job(trainer, *jobs, policy="numNodes: 2, torch: {}", spec=""):
    version = "trainer.kubeflow.org/v1alpha1"
    text = manifest(version, "TrainJob", f"runtimeRef: {{name: stock}}, trainer: {trainer}")
    runtime = f"mlPolicy: {{{policy}}}, template: {{spec: {{{spec} replicatedJobs: [{', '.join(jobs)}]}}}}"
    return f"{text}---\n{manifest(version, 'ClusterTrainingRuntime', runtime, 'stock')}" if jobs else text


NODE = replicated("node", step=TRAINER_STEP)
MPI_JOBS = (replicated("launcher", step=TRAINER_STEP), replicated("node"))
TWO_JOBS = (replicated("head"), replicated("rest", "replicas: 2,", "parallelism: 4,"))
HEAD_DECIDES = "successPolicy: {operator: All, targetReplicatedJobs: [head]},"


@pytest.mark.parametrize(
    ("text", "groups", "decider"),
    [
        (pytorch(Master=1, Worker=3), {"Master": 1, "Worker": 3}, "Master"),
        (pytorch(Worker="$COUNT"), {"Worker": None}, "Worker"),
        (kubeflow("MPIJob", "mpi", "name: a", Launcher="~", Worker="~"), {"Launcher": 1, "Worker": 0}, "Launcher"),
        (batch(), {"": 3}, ""),
        (jobset(replicated("all")), {"all": 1}, "all"),
        (jobset(*TWO_JOBS), {"head": 1, "rest": 8}, None),
        (jobset(*TWO_JOBS, spec=HEAD_DECIDES), {"head": 1, "rest": 8}, "head"),
        (jobset(*TWO_JOBS, spec=HEAD_DECIDES.replace("head", "head, rest")), {"head": 1, "rest": 8}, None),
        (jobset(replicated("all"), spec="successPolicy: $POLICY,"), {"all": 1}, None),
        (train_job("{numNodes: 4}"), {"node": 4}, None),
        (train_job("{}"), {"node": None}, None),
        (train_job("{}", NODE), {"node": 2}, "node"),
        (train_job("{numNodes: 4}", TWO_JOBS[0], NODE, spec=HEAD_DECIDES), {"head": 1, "node": 4}, "head"),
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
        (pytorch(Worker=3), 2, "fit-worker-2"),
        (pytorch(Worker=3).replace("name: fit", "generateName: fit-"), 2, None),
        (kubeflow("MPIJob", "mpi", "name: a", version="v2beta1", Worker=2), 1, "fit-worker-1.fit"),
        (kubeflow("MPIJob", "mpi", "name: a", version="v2beta1", Launcher=1), 0, "fit-launcher.fit"),
        (kubeflow("MPIJob", "mpi", "name: a", version="v2beta1", Worker=2).replace("fit", "$NAME"), 1, None),
        (kubeflow("MPIJob", "mpi", "name: a", Worker=2), 1, None),
        (batch("completionMode: Indexed,"), 2, "fit-2.net"),
        (batch("completionMode: Indexed,", pod=""), 2, None),
        (batch(), 2, None),
        (jobset(*TWO_JOBS), 6, "fit-rest-1-2.fit"),
        (jobset(*TWO_JOBS, spec="network: {subdomain: net},"), 0, "fit-rest-0-0.net"),
        (jobset(*TWO_JOBS, spec="network: {enableDNSHostnames: false},"), 0, None),
        (jobset(replicated("all", spec="completionMode: NonIndexed,")), 0, None),
        (jobset(replicated("all", spec="parallelism: $COUNT,")), 0, None),
        (train_job("{}", NODE), 1, "fit-node-0-1.fit"),
        (train_job("{}"), 1, None),
    ],
)
def test_host_name(text, index, name):
    assert view(text).groups[-1].host_name(index) == name


def injected(text, **releases):
    group = view(text, **releases).groups[-1]
    variables = group.injected_variables(group.pod.containers[0], group.sample_indexes[-1])
    return {name: value.text for name, value in variables.items() if name != "PYTHONUNBUFFERED"}


def test_variables_with_a_master():
    text = pytorch('nprocPerNode: "8",', "ports: [{name: pytorchjob-port, containerPort: 9}]", Master=1, Worker=3)
    assert injected(text) == {
        "MASTER_ADDR": "fit-master-0",
        "MASTER_PORT": "9",
        "RANK": "3",
        "WORLD_SIZE": "32",
        "PET_MASTER_ADDR": "fit-master-0",
        "PET_MASTER_PORT": "9",
        "PET_NODE_RANK": "3",
        "PET_NNODES": "4",
        "PET_NPROC_PER_NODE": "8",
    }
    assert injected(pytorch(Worker=3, Master=1), training_operator="1.3") == {
        "MASTER_ADDR": "localhost",
        "MASTER_PORT": "23456",
        "RANK": "0",
        "WORLD_SIZE": "4",
    }


@pytest.mark.parametrize(
    ("text", "name"),
    [
        (pytorch("nprocPerNode: $COUNT,", Master=1), "WORLD_SIZE"),
        (pytorch(Master=1, Worker="$COUNT"), "WORLD_SIZE"),
        (pytorch(container="ports: $PORTS", Master=1), "MASTER_PORT"),
        (pytorch(container="ports: [{name: $PORT, containerPort: 9}]", Master=1), "MASTER_PORT"),
        (pytorch("elasticPolicy: {rdzvHost: $HOST},", Worker=1), "PET_RDZV_ENDPOINT"),
        (pytorch("elasticPolicy: {maxReplicas: $COUNT},", Worker=1), "PET_NNODES"),
    ],
)
def test_variable_that_rests_on_a_placeholder_has_no_value(text, name):
    assert injected(text)[name] is None


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            pytorch("elasticPolicy: {minReplicas: 2, maxReplicas: 5, maxRestarts: 3, nProcPerNode: 4},", Worker=3),
            {
                "PET_RDZV_ENDPOINT": "fit-worker-0:23456",
                "PET_RDZV_BACKEND": "c10d",
                "PET_NNODES": "2:5",
                "PET_MAX_RESTARTS": "3",
                "PET_NPROC_PER_NODE": "4",
            },
        ),
        (
            pytorch("elasticPolicy: {rdzvBackend: etcd, rdzvHost: store, rdzvPort: 2379},", Worker=3),
            {
                "PET_RDZV_ENDPOINT": "store:2379",
                "PET_RDZV_BACKEND": "etcd",
                "PET_NNODES": "3:3",
                "PET_NPROC_PER_NODE": None,
            },
        ),
        (
            kubeflow("XGBoostJob", "xgb", "name: xgboost", Worker=2, Master=1),
            {"MASTER_ADDR": "fit-master-0", "MASTER_PORT": "9999", "WORLD_SIZE": "3", "RANK": "0"},
        ),
        (batch(), {}),
        (batch("completionMode: Indexed,"), {"JOB_COMPLETION_INDEX": "2"}),
        (jobset(*TWO_JOBS), {"JOB_COMPLETION_INDEX": "3"}),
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
