"""The questions that every kind of job answers."""

import pytest

from tests.lint.kinds.support import injected, manifest, replicated, template, view


def kubeflow(kind, key, container, spec="", version="v1", **counts):
    replicas = ", ".join(f"{role}: {{replicas: {count}, {template(container)}}}" for role, count in counts.items())
    return manifest(f"kubeflow.org/{version}", kind, f"{spec} {key}ReplicaSpecs: {{{replicas}}}")


def pytorch(spec="", container="", **counts):
    return kubeflow("PyTorchJob", "pytorch", f"name: pytorch, {container}", spec, **counts)


def batch(spec="", pod="subdomain: net,"):
    return manifest("batch/v1", "Job", f"parallelism: 3, {spec} {template(pod=pod)}")


def jobset(*jobs, spec=""):
    return manifest("jobset.x-k8s.io/v1alpha2", "JobSet", f"{spec} replicatedJobs: [{', '.join(jobs)}]")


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
    ],
)
def test_host_name(text, index, name):
    assert view(text).groups[-1].host_name(index) == name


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
    ],
)
def test_variables(text, expected):
    assert injected(text) == expected
