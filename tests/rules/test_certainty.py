"""Where a fault is an error, where a warning, and where the job does what was meant."""

import pytest

from tests.rules.cases import given, reported_on
from tests.rules.manifests import (
    CPU_METRIC,
    JOB_NAME,
    REPLICA_TYPE,
    UNKNOWN,
    elastic,
    env,
    flyte_task,
    hpa,
    mpi_v1,
    mpi_v2,
    named,
    pytorch,
    replica,
    resource,
    service,
    shell,
    tensorflow,
    worker,
)
from tests.support import check

ERROR, WARNING, NOTHING = ["error"], ["warning"], []
TORCHRUN, PYTHON, SCRIPT = ["torchrun", "fit.py"], ["python", "fit.py"], ["bash", "run.sh"]


def grade(rule, *objects, **targets):
    case = given(*objects, **targets)
    return [finding.severity for finding in check(case.text, select=[rule], targets=case.targets).findings]


def running(command, count=2):
    return replica(count, command=command)


@pytest.mark.parametrize(
    ("rule", "policy"),
    [
        ("broken-rendezvous", {"standalone": True}),
        ("broken-rendezvous", {"maxRestarts": -1}),
        ("broken-rendezvous", {"rdzvBackend": "c10"}),
        ("broken-rendezvous", {"rdzvBackend": "etcd"}),
        ("elastic-bounds", {"minReplicas": 0, "maxReplicas": 2}),
        ("elastic-bounds", {"minReplicas": 3, "maxReplicas": 2}),
        ("elastic-bounds", {"minReplicas": 3}),
    ],
)
def test_a_policy_certainly_fails_only_under_torchrun(rule, policy):
    assert grade(rule, elastic(running(TORCHRUN), **policy)) == ERROR
    assert grade(rule, elastic(running(TORCHRUN), master=running(PYTHON, 0), **policy)) == ERROR
    assert grade(rule, elastic(running(PYTHON), **policy)) == NOTHING
    for command in (None, SCRIPT, shell("unset PET_STANDALONE; torchrun fit.py")):
        assert grade(rule, elastic(running(command), **policy)) == WARNING


def test_what_may_complete_a_policy():
    assert grade("broken-rendezvous", elastic(running(TORCHRUN), rdzvBackend="zookeeper")) == WARNING
    assert grade("broken-rendezvous", elastic(running(shell("./store; torchrun a.py")), rdzvBackend="etcd")) == WARNING
    assert grade("elastic-bounds", elastic(running(TORCHRUN, 3), maxReplicas=2)) == WARNING
    assert grade("elastic-bounds", elastic(running(PYTHON), minReplicas=0, metrics=[CPU_METRIC])) == ERROR


@pytest.mark.parametrize(("master", "expected"), [(TORCHRUN, ERROR), (SCRIPT, WARNING), (PYTHON, WARNING)])
def test_a_master_takes_a_seat_only_with_a_launcher(master, expected):
    assert grade("master-in-elastic-job", elastic(running(TORCHRUN), master=running(master, 1))) == expected


def test_a_role_without_a_launcher_is_no_node():
    def nodes(count, master):
        return pytorch(Master=running(master, 1), Worker=running(["torchrun", f"--nnodes={count}", "fit.py"]))

    rule, alone = "launcher-flag-conflict", ["torchrun", "--standalone", "fit.py"]
    assert [grade(rule, nodes(count, PYTHON)) for count in (1, 2, 3, 4)] == [ERROR, NOTHING, NOTHING, ERROR]
    assert grade(rule, nodes(2, SCRIPT)) == WARNING
    assert grade(rule, nodes(2, TORCHRUN)) == ERROR
    assert grade(rule, pytorch(Master=running(alone, 1), Worker=running(PYTHON))) == NOTHING


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("torchrun --rdzv-endpoint=$MASTER_ADDR:29400 fit.py", ERROR),
        ("torchrun --node_rank=$RANK fit.py", ERROR),
        ("torchrun --master_port=$MASTER_PORT fit.py", ERROR),
        ("torchrun --master_addr=$MASTER_ADDR fit.py", WARNING),
        ("torchrun fit.py --log=out$RANK", WARNING),
    ],
)
def test_a_masters_variable_is_certainly_missed_only_by_a_launcher(line, expected):
    assert grade("missing-master-reference", elastic(running(shell(line)))) == expected


@pytest.mark.parametrize(
    ("rule", "job"),
    [
        ("missing-default-container", tensorflow(Worker=replica(name="main"))),
        ("unknown-replica-type", pytorch(Master=1, Evaluator=1)),
        ("invalid-replica-count", pytorch(Master=2)),
        ("conflicting-fields", tensorflow(Chief=1, Master=1)),
        ("invalid-job-name", named(worker(), "3d")),
    ],
)
def test_old_operators_only_log_an_invalid_job(rule, job):
    assert [grade(rule, job, operator=release) for release in ("1.5", "1.6")] == [WARNING, ERROR]


def test_what_stops_a_job_on_old_operators_too():
    assert grade("missing-default-container", tensorflow(Worker=replica(2, name="main")), operator="1.5") == ERROR
    assert grade("invalid-replica-count", mpi_v1(Launcher=2), operator="1.5") == ERROR


def test_a_tensorflow_job_may_have_roles_of_its_own():
    def selecting(role):
        return service({JOB_NAME: "resnet", REPLICA_TYPE: role})

    rule, job = "unmatchable-selector", tensorflow(Worker=1, Dispatcher=1)
    assert grade("unknown-replica-type", job) == NOTHING
    assert grade("unknown-replica-type", tensorflow(Workers=1)) == WARNING
    assert grade("never-completes", tensorflow(Trainer=1)) == WARNING
    assert grade("conflicting-fields", tensorflow(Chief=1, roles={"master": replica()})) == WARNING
    assert grade(rule, job, selecting("dispatcher")) == NOTHING
    assert grade(rule, tensorflow(Workers=1), selecting("workers")) == NOTHING
    assert grade(rule, job, selecting("cache")) == ERROR
    assert grade(rule, selecting("dispatcher")) == WARNING
    assert grade(rule, selecting("Dispatcher")) == ERROR


def test_clean_pod_policy_is_certainly_wrong_where_pods_were_to_stay():
    rule, words = "invalid-clean-pod-policy", ("none", "Never", "running", "all", "Always")
    grades = [grade(rule, pytorch(runPolicy={"cleanPodPolicy": word}, Worker=1)) for word in words]
    assert grades == [ERROR, ERROR, ERROR, WARNING, WARNING]
    assert grade(rule, mpi_v1(cleanPodPolicy="none", runPolicy={"cleanPodPolicy": "None"}, Launcher=1)) == NOTHING


def test_a_request_may_be_defaulted_or_needless():
    def limits(namespace, **item):
        return resource("v1", "LimitRange", {"limits": [item]}, "defaults", namespace=namespace)

    rule, job = (
        "hpa-missing-request",
        named(elastic(minReplicas=1, maxReplicas=4, metrics=[CPU_METRIC]), namespace="ml"),
    )
    assert grade(rule, job) == WARNING
    assert grade(rule, job, limits("ml", defaultRequest={"cpu": 1})) == NOTHING
    assert grade(rule, job, limits(None, default=UNKNOWN)) == NOTHING
    assert grade(rule, job, limits("ml", default={"memory": "1Gi"})) == WARNING
    assert grade(rule, job, limits("web", default={"cpu": 1})) == WARNING
    assert grade(rule, elastic(metrics=[CPU_METRIC])) == NOTHING
    assert grade(rule, worker(), hpa(maxReplicas=1, metrics=[CPU_METRIC])) == NOTHING
    assert grade(rule, worker(pod={"resources": {"requests": {"cpu": 1}}}), hpa(metrics=[CPU_METRIC])) == NOTHING


def test_flags_beat_a_flyte_tasks_settings():
    def task(*command, **config):
        settings = {"rdzvBackend": "c10d", "minReplicas": 1, "maxReplicas": 2, "nprocPerNode": 1, **config}
        template = flyte_task(workerReplicas={"common": {"replicas": 2}}, elasticConfig=settings)
        return {**template, "container": {"command": list(command)}}

    rule = "flyte-invalid-task"
    assert grade(rule, task(*TORCHRUN, rdzvBackend=None)) == ERROR
    assert grade(rule, task("pyflyte-execute", rdzvBackend=None)) == WARNING
    assert grade(rule, task("torchrun", "--rdzv_backend=c10d", rdzvBackend=None)) == NOTHING
    assert grade(rule, task(*TORCHRUN, minReplicas=None)) == ERROR
    assert grade(rule, task("torchrun", "--nnodes=2", minReplicas=None)) == NOTHING


def test_what_the_mpi_operator_stores_and_cannot_run():
    def deadline(seconds):
        return grade("invalid-deadline", mpi_v2(runPolicy={"activeDeadlineSeconds": seconds}, Launcher=1))

    assert [deadline(seconds) for seconds in (0, 1, UNKNOWN)] == [ERROR, NOTHING, NOTHING]
    lengths = [grade("generated-name-too-long", named(mpi_v2(Launcher=1), "a" * length)) for length in (54, 55)]
    assert lengths == [NOTHING, ERROR]
    assert grade("invalid-run-policy", mpi_v2(Launcher=1, Ignored=replica(restart="Always"))) == NOTHING


def test_words_that_the_operators_let_through():
    rule = "invalid-run-policy"
    for word, expected in (("AtStartup", NOTHING), ("WaitForWorkersReady", NOTHING), ("AtStartUp", WARNING)):
        assert grade(rule, mpi_v2(launcherCreationPolicy=word, Launcher=1)) == expected
    for word, expected in (("AllWorkers", NOTHING), ("", NOTHING), (UNKNOWN, NOTHING), ("allWorkers", WARNING)):
        assert grade(rule, tensorflow(successPolicy=word, Worker=1)) == expected


def test_main_container_is_one_of_the_workers():
    def entering(name, workers=1):
        return grade("missing-default-container", mpi_v1(mainContainer=name, Launcher=1, Worker=workers))

    assert [entering(name) for name in ("main", "mpi", UNKNOWN)] == [ERROR, NOTHING, NOTHING]
    assert entering("main", 0) == entering("main", replica(name=UNKNOWN)) == NOTHING


def test_releases_that_lose_the_process_count():
    def counted(count="4", **roles):
        return pytorch(nprocPerNode=count, elasticPolicy={}, **{"Worker": running(TORCHRUN), **roles})

    rule = "ignored-process-count"
    assert reported_on(rule, counted()) == "1.7"
    assert reported_on(rule, elastic(nProcPerNode=4)) == "1.4"
    for job in (
        counted("1"),
        counted(UNKNOWN),
        counted(Master=1),
        counted(Worker=running(PYTHON)),
        counted(Worker=running(["torchrun", "--nproc-per-node=4", "fit.py"])),
        counted(Worker=replica(env=env(PET_NPROC_PER_NODE="4"))),
    ):
        assert grade(rule, job, operator="1.7") == NOTHING


def test_one_release_panics_on_the_old_process_count():
    job = elastic(master=1, nProcPerNode=2)
    assert [grade("deprecated-field", job, operator=release) for release in ("1.7", "1.8")] == [ERROR, WARNING]
