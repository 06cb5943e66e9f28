"""Which pods must run at the same time, and what their controller adds to them."""

import pytest

from jobs_lint.scheduling.gangs import gangs_of
from tests.lint.kinds.support import view
from tests.rules.cases import as_yaml
from tests.rules.manifests import (
    UNKNOWN,
    batch_job,
    elastic,
    jobset,
    mpi_v1,
    mpi_v2,
    pytorch,
    replica,
    runtime,
    step,
    tensorflow,
    train_job,
)
from tests.rules.volcano_jobs import task, volcano

FOUR = {"parallelism": 4, "completions": 4}
INDEXED = {**FOUR, "completionMode": "Indexed"}


def after(name, other, status):
    return {**step(name, None), "dependsOn": [{"name": other, "status": status}]}


FIRST = step("a", None, replicas=2, spec=FOUR)
CASES = {
    "every replica": (pytorch(Master=1, Worker=3), ["Master 1, Worker 3"]),
    "unknown or no replicas": (tensorflow(Chief=1, PS=0, Worker=replica(UNKNOWN)), ["Chief 1"]),
    "elastic": (elastic(8, minReplicas=2, maxReplicas=8), ["Worker 2"]),
    "unknown minimum": (elastic(8, minReplicas=UNKNOWN), []),
    "dynamic workers": (tensorflow(Worker=8, enableDynamicWorker=True), ["Worker 1"]),
    "mpi": (mpi_v2(Launcher=1, Worker=4), ["Launcher 1, Worker 4"]),
    "elastic horovod": (
        mpi_v2(Launcher=replica(command=["horovodrun", "--host-discovery-script", "x"]), Worker=4),
        ["Launcher 1, Worker 1"],
    ),
    "shards": (batch_job(INDEXED), [" 1"]),
    "peers": (batch_job(INDEXED, pod={"subdomain": "peers"}), [" 4"]),
    "jobset": (jobset(FIRST, step("b", None)), ["a 8, b 1"]),
    "jobset without names": (jobset(FIRST, step("b", None), network={"enableDNSHostnames": False}), ["a 1", "b 1"]),
    "in order": (jobset(FIRST, step("b", None), startupPolicy={"startupPolicyOrder": "InOrder"}), ["a 8", "b 1"]),
    "dependencies": (jobset(FIRST, after("b", "a", "Complete"), after("c", "b", "Ready")), ["a 8", "b 1, c 1"]),
    "unknown dependency": (jobset(FIRST, after("b", "a", UNKNOWN)), ["a 8", "b 1"]),
    "volcano": (volcano(task("a", 2), task("b", 4, minAvailable=3)), ["a 2, b 3"]),
    "small gang": (volcano(task("a", 2), task("b", 4), minAvailable=3), ["b 1"]),
    "large gang": (volcano(task("a", 4, minAvailable=1), minAvailable=3), ["a 3"]),
    "unknown gang": (volcano(task("a", 4), minAvailable=UNKNOWN), []),
    "dependent task": (volcano(task("a", 2), task("b", 1, dependsOn={"name": ["a"]})), ["a 2", "b 1"]),
    "template": (runtime(), []),
    "train job": (
        [train_job(numNodes=3), runtime(step("model-initializer", "model-initializer"), step())],
        ["model-initializer 1", "node 3"],
    ),
}


@pytest.mark.parametrize("case", CASES)
def test_gangs(case):
    content, expected = CASES[case]
    gangs = gangs_of(view(as_yaml(content)))
    assert [", ".join(f"{group.role} {count.value}" for group, count in gang.items()) for gang in gangs] == expected


def test_operators_add_init_containers():
    def added(job):
        return [[one.name.text for one in group.added_init_containers] for group in view(as_yaml(job)).groups]

    assert (added(pytorch(Master=1, Worker=1)), added(pytorch(Worker=2))) == ([[], ["init-pytorch"]], [[]])
    assert (added(mpi_v1(Launcher=1, Worker=1)), added(mpi_v2(Launcher=1))) == ([["kubectl-delivery"], []], [[]])


@pytest.mark.parametrize(("name", "port"), [("metrics", 23456), ("pytorchjob-port", None), (UNKNOWN, None)])
def test_operator_adds_its_port_unless_one_has_the_name(name, port):
    group = view(as_yaml(pytorch(Worker=replica(ports=[{"name": name, "containerPort": 80}])))).groups[0]
    assert group.added_port(group.pod.containers[0]) == port
