from tests.rules.cases import alarms, report
from tests.rules.manifests import ANCESTOR, UNKNOWN, named, runtime, step, train_job


def test_runtime_not_found(pin):
    def job_in(namespace, **reference):
        return named(train_job(reference={"kind": "TrainingRuntime", **reference}), namespace=namespace)

    rule, local = "runtime-not-found", runtime(kind="TrainingRuntime", namespace="team")
    cases = report(
        rule,
        default_kind=[local, train_job()],
        written_kind_and_group=[runtime(), job_in("team", apiGroup="trainer.kubeflow.org")],
        another_namespace=[local, job_in("other")],
    )
    pin("trainer/runtime-not-found", cases)
    assert not alarms(
        rule,
        found=[local, job_in("team")],
        job_has_no_namespace=[local, job_in(None)],
        cluster_runtime_ignores_namespaces=[runtime(namespace="a"), named(train_job(), namespace="b")],
        both_kinds=[local, runtime(), train_job()],
        two_that_fit=[local, runtime(), runtime(), train_job()],
        nowhere=train_job(),
        another_name=[named(local, "other", labels={"like": "base"}), train_job()],
        unknown_name=[named(local, UNKNOWN), train_job(reference={"name": UNKNOWN})],
        unknown_kind=[local, job_in("team", kind=UNKNOWN)],
        another_group=[runtime(), job_in("team", apiGroup="example.com")],
    )


def test_missing_ancestor_label(pin):
    def unlabelled(*names):
        return runtime(*(step(name, None) for name in names))

    rule = "missing-ancestor-label"
    cases = report(
        rule,
        on_the_pod=runtime(step(ancestor=None, labels={ANCESTOR: "trainer"})),
        misspelt_step=runtime(step(ancestor="train")),
        launcher_comes_first=unlabelled("node", "launcher", "last"),
        then_node=unlabelled("node", "last"),
        then_the_last=runtime(step("a", "model-initializer"), step("b", None), step("last", None)),
    )
    pin("trainer/ancestor-label", cases)
    assert not alarms(
        rule,
        labelled=runtime(step("a", None), step()),
        unknown_label=runtime(step("a", None), step(ancestor=UNKNOWN)),
        unknown_job=unlabelled("node", UNKNOWN),
        no_jobs={**runtime(), "spec": {}},
    )


def test_trainer_overrides_worker(pin):
    rule, job = "trainer-overrides-worker", train_job(command=["mpirun", "train"])
    sshd = {"name": "node", "command": ["/usr/sbin/sshd"], "args": ["-De"]}
    launcher, node = step("launcher", name="node"), step(**sshd)
    pin("trainer/overrides-worker", report(rule, both_have_the_label=[runtime(launcher, node, mpi={}), job]))
    assert not alarms(
        rule,
        no_command=[runtime(launcher, node, mpi={}), train_job(numNodes=2)],
        runtime_is_elsewhere=job,
        not_mpi=[runtime(launcher, node), job],
        no_launcher=[runtime(node, mpi={}), job],
        worker_has_no_label=[runtime(step("launcher", **sshd), step(ancestor=None, **sshd), mpi={}), job],
        worker_runs_no_sshd=[runtime(launcher, step(command=["sleep"]), mpi={}), job],
        sshd_is_another_container=[runtime(launcher, step(**{**sshd, "name": "ssh"}), mpi={}), job],
    )
