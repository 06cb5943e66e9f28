import pytest

from tests.rules.cases import alarms, given, messages_of, misses, report
from tests.rules.manifests import (
    MORE,
    UNKNOWN,
    jax,
    mpi_v1,
    mpi_v2,
    mxnet,
    named,
    paddle,
    pytorch,
    replica,
    resource,
    tensorflow,
    worker,
    xgboost,
)


def restarting(outer, inner):
    return replica(restart=outer, pod={"restartPolicy": inner})


def test_ignored_restart_policy(pin):
    rule = "ignored-restart-policy"
    cases = report(
        rule,
        never_moves_up=pytorch(Worker=restarting(None, "Never")),
        on_failure_moves_up=tensorflow(Worker=restarting(None, "OnFailure")),
        always_does_not=pytorch(Worker=restarting(None, "Always")),
        both_are_set=pytorch(Worker=restarting("ExitCode", "OnFailure")),
        exit_code_in_mpi=mpi_v1(Launcher=replica(restart="ExitCode")),
    )
    pin("lifecycle/restart-policy", cases)
    assert not alarms(
        rule,
        only_the_replicas=worker(restart="ExitCode"),
        equal=pytorch(Worker=restarting("Never", "Never")),
        exit_code_means_never=pytorch(Worker=restarting("ExitCode", "Never")),
        unknown_outer=pytorch(Worker=restarting(UNKNOWN, "Never")),
        unknown_inner=pytorch(Worker=restarting("Never", UNKNOWN)),
        invalid_outer=pytorch(Worker=restarting("Sometimes", "Never")),
        never_in_mpi=mpi_v1(Launcher=replica(restart="Never")),
        exit_code_in_mpi_v2=mpi_v2(Launcher=replica(restart="ExitCode")),
    )


@pytest.mark.parametrize(
    ("kind", "role", "default"),
    [
        (pytorch, "Worker", "OnFailure"),
        (paddle, "Worker", "OnFailure"),
        (tensorflow, "Worker", "Never"),
        (xgboost, "Master", "Never"),
        (mxnet, "Worker", "Never"),
        (mpi_v1, "Launcher", "Never"),
        (mpi_v2, "Launcher", "OnFailure"),
        (mpi_v2, "Worker", "Never"),
    ],
)
def test_default_restart_policy(kind, role, default):
    job = given(kind(roles={role: restarting(None, "Always")}), operator="1.8")
    (message,) = messages_of("ignored-restart-policy", job)
    assert message.endswith(f"default policy, `{default}`")


def test_never_completes(pin):
    rule, always = "never-completes", replica(restart="Always")
    cases = report(
        rule,
        master=pytorch(Master=always, Worker=1),
        workers_alone=pytorch(Worker=always),
        chief=tensorflow(Chief=always, Worker=1),
        launcher=mpi_v1(Launcher=always),
        no_role_decides=tensorflow(PS=1, Evaluator=1),
    )
    pin("lifecycle/never-completes", cases)
    assert not misses(
        rule,
        tensorflow_master=tensorflow(Master=always, Worker=1),
        tensorflow_worker=tensorflow(PS=1, Worker=always),
        xgboost=xgboost(Master=always),
        paddle_master=paddle(Master=always, Worker=1),
        paddle_worker=paddle(Worker=always),
        jax=jax(Worker=always),
    )
    assert not alarms(
        rule,
        worker_beside_a_master=pytorch(Master=1, Worker=always),
        parameter_server=tensorflow(PS=always, Worker=1),
        master_may_be_hidden=pytorch(Worker=always, roles=MORE),
        worker_may_be_hidden=tensorflow(PS=1, roles=MORE),
        no_replicas=tensorflow(),
        xgboost_without_a_master=xgboost(Worker=always),
        mpi_v2=mpi_v2(Launcher=always),
    )


def test_ineffective_backoff_limit(pin):
    rule, never, exit_code = "ineffective-backoff-limit", replica(restart="Never"), replica(restart="ExitCode")
    one = {"backoffLimit": 1}
    cases = report(
        rule,
        exit_code=pytorch(runPolicy=one, Master=1, Worker=exit_code),
        never=pytorch(runPolicy=one, Master=never, Worker=never),
        never_by_default=jax(runPolicy={"backoffLimit": 3}, Worker=1),
    )
    pin("lifecycle/backoff-limit", cases)
    assert not alarms(
        rule,
        no_limit=pytorch(Worker=never),
        no_retries=pytorch(runPolicy={"backoffLimit": 0}, Worker=never),
        one_role_restarts=pytorch(runPolicy=one, Master=never, Worker=1),
        hidden_roles=pytorch(runPolicy=one, Worker=never, roles=MORE),
        unknown_replica=pytorch(runPolicy=one, Master=never, Worker=UNKNOWN),
        mpi=mpi_v1(runPolicy=one, Launcher=never),
    )


def test_invalid_clean_pod_policy(pin):
    rule = "invalid-clean-pod-policy"
    cases = report(
        rule,
        lower_case=pytorch(runPolicy={"cleanPodPolicy": "none"}, Worker=1),
        in_an_mpi_spec=mpi_v1(cleanPodPolicy="Finished", Launcher=1),
    )
    pin("lifecycle/clean-pod-policy", cases)
    taken = {
        word: pytorch(runPolicy={"cleanPodPolicy": word}, Worker=1) for word in ("All", "Running", "None", UNKNOWN)
    }
    assert not alarms(
        rule,
        **taken,
        in_another_spec=pytorch(cleanPodPolicy="none", Worker=1),
        mpi_v2=mpi_v2(runPolicy={"cleanPodPolicy": "none"}, Launcher=1),
    )


def test_invalid_deadline(pin):
    rule, spent = "invalid-deadline", {"activeDeadlineSeconds": 0, "backoffLimit": -1}
    pin("lifecycle/deadline", report(rule, both=pytorch(runPolicy=spent, Worker=1)))
    assert not alarms(
        rule,
        least=pytorch(runPolicy={"activeDeadlineSeconds": 1, "backoffLimit": 0}, Worker=1),
        left_out=worker(),
        negative_is_an_invalid_run_policy=mpi_v2(runPolicy={"activeDeadlineSeconds": -1}, Launcher=1),
    )


def test_gang_never_schedules(pin):
    def gang(size, kind=pytorch, **roles):
        return kind(runPolicy={"schedulingPolicy": {"minAvailable": size}}, **roles)

    rule = "gang-never-schedules"
    cases = report(
        rule,
        one_pod_short=gang(4, Master=1, Worker=2),
        mpi_has_no_workers_by_default=gang(2, mpi_v1, Launcher=replica(None), Worker=replica(None)),
    )
    pin("lifecycle/gang", cases)
    assert not alarms(
        rule,
        equal=gang(3, Master=1, Worker=2),
        unknown_size=gang(UNKNOWN, Worker=1),
        unknown_count=gang(4, Master=1, Worker=replica(UNKNOWN)),
        hidden_roles=gang(4, Master=1, roles=MORE),
        no_replicas=gang(4),
    )


def test_sidecar_blocks_completion(pin):
    def namespace(labels, name="team", kind="Namespace"):
        return resource("v1", kind, None, name, labels=labels, annotations={"about": "team Namespace"})

    def in_team(job):
        return named(job, namespace="team")

    rule, enabled = "sidecar-blocks-completion", {"istio-injection": "enabled"}
    meshed, job = namespace(enabled), in_team(worker())
    cases = report(
        rule,
        injection_label=[meshed, in_team(worker(pod={"hostNetwork": False}))],
        revision_label_in_another_folder=given(job, files={"../a/ns.yaml": namespace({"istio.io/rev": "stable"})}),
    )
    pin("lifecycle/sidecar", cases)
    assert not alarms(
        rule,
        job_has_no_namespace=[meshed, worker()],
        namespace_is_elsewhere=job,
        another_namespace=[namespace(enabled, "other"), job],
        another_kind=[namespace(enabled, kind="Profile"), job],
        two_namespaces=[meshed, namespace(None), job],
        no_labels=[namespace(None), job],
        other_labels=[namespace({"team": "a"}), job],
        disabled=[namespace({"istio-injection": "disabled", "istio.io/rev": "stable"}), job],
        neither_has_a_namespace=[namespace(enabled, None), worker()],
        opts_out=[meshed, in_team(worker(annotations={"sidecar.istio.io/inject": "false"}))],
        host_network=[meshed, in_team(worker(pod={"hostNetwork": True}))],
        stops_the_proxy=[meshed, in_team(worker(args=["/quitquitquit"]))],
        native_sidecar=[meshed, in_team(worker(annotations={"sidecar.istio.io/nativeSidecar": "true"}))],
        no_pod=[meshed, in_team(pytorch(Worker={"replicas": 1}))],
    )
