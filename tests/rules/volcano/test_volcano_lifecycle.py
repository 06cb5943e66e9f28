"""A Volcano Job's gang, its policies and its end."""

from tests.rules.cases import alarms, misses, report, rules_in
from tests.rules.manifests import UNKNOWN, container, named, resource
from tests.rules.volcano_jobs import COMPLETES, SSHD, after, mpi, on, task, torch, volcano

TRAIN = "python train.py"
RESTARTS = [on("PodFailed", "RestartJob")]


def test_gang_waits_for_dependency(pin):
    rule = "gang-waits-for-dependency"

    def waiting(worker=None, needs=None, **spec):
        return mpi(dependsOn=needs or after("worker"), worker=worker, spec=spec)

    def choosing(iteration):
        last = task("last", dependsOn=after("a", "b", iteration=iteration))
        return volcano(task("a"), task("b", minAvailable=0), last)

    cases = report(
        rule,
        default=waiting(),
        zero=waiting(minAvailable=0),
        own_minimum_of_the_task=waiting({"count": 4, "minAvailable": 2}),
        another_scheduler=waiting(schedulerName="batch"),
    )
    pin("volcano/dependency-in-gang", cases)
    assert not misses(rule, all_of_two=choosing("all"))
    assert not alarms(
        rule,
        first_pods=waiting(minAvailable=2),
        below_the_sum=waiting({"count": 4, "minAvailable": 2}, minAvailable=2),
        dependent_needs_none=mpi(dependsOn=after("worker"), minAvailable=0),
        waits_for_none=waiting({"minAvailable": 0}),
        any_of_two=choosing("any"),
        unknown_iteration=choosing(UNKNOWN),
        no_names=waiting(needs=after()),
        refused=waiting(minAvailable=9),
        no_gang=waiting(schedulerName="default-scheduler"),
        unknown_minimum=waiting(minAvailable=UNKNOWN),
        unknown_count=waiting({"count": UNKNOWN}),
        unknown_name=waiting(needs=after(UNKNOWN)),
    )


def test_partial_gang(pin):
    rule, two = "partial-gang", {"minAvailable": 2}
    cases = report(
        rule,
        mpi=mpi(spec={"minAvailable": 1}),
        behind_a_dependency=mpi(dependsOn=after("worker"), spec={"minAvailable": 1}),
        of_a_task=mpi(worker={"minAvailable": 1}),
        by_the_launcher=volcano(task(count=4, script="torchrun --nnodes=4 a.py"), **two),
    )
    pin("volcano/partial-gang", cases)
    assert not alarms(
        rule,
        default=torch(),
        without_a_dashboard=torch(task("board"), spec={"minAvailable": 4}),
        first_pods=mpi(dependsOn=after("worker"), spec=two),
        larger_would_deadlock=mpi(dependsOn=after("worker"), worker={"count": 4, "minAvailable": 2}, spec=two),
        elastic=torch(script="torchrun --nnodes=2:4 a.py", spec=two),
        unknown_nodes=torch(script="torchrun --nnodes=$NODES a.py", spec=two),
        sweep=volcano(task(count=4, script="torchrun a.py"), **two),
        no_master=volcano(task(count=4), plugins={"pytorch": []}, **two),
        unknown_count=torch(workers=UNKNOWN, spec=two),
        no_gang=torch(spec={**two, "schedulerName": "default-scheduler"}),
    )


def test_wrong_scheduler(pin):
    rule = "wrong-scheduler"
    cases = report(
        rule,
        in_a_template=volcano(task(count=2, pod={"schedulerName": "default-scheduler"}), schedulerName="volcano"),
        misspelt=volcano(schedulerName="volcnao"),
        capital=volcano(schedulerName="Volcano"),
    )
    pin("volcano/scheduler", cases)
    assert not alarms(
        rule,
        one_pod=volcano(schedulerName="default-scheduler"),
        overridden=torch(pod={"schedulerName": "volcano"}, spec={"schedulerName": "default-scheduler"}),
        **{name: torch(spec={"schedulerName": name}) for name in ("volcano2", "volcano-gpu", "batch", UNKNOWN)},
    )


def test_task_without_pods():
    assert not alarms("task-without-pods", zero=volcano(task(count=0)), unknown=volcano(task(count=UNKNOWN)))
    assert rules_in(torch(workers=None, spec={"minSuccess": 4})) == ["task-without-pods"]


def test_job_never_ends(pin):
    rule = "job-never-ends"

    def staying(script, **spec):
        return volcano(task("first", script=TRAIN), task(script=script), **spec)

    cases = report(
        rule,
        default_policy=volcano(task(script=TRAIN, restart=None)),
        with_a_failure_policy=volcano(task(script="echo done", restart=None), policies=RESTARTS),
        deciding_task=mpi(restart="Always", worker={"restart": "Always", "command": None}),
        sshd=mpi(policies=None),
        parameter_server=volcano(task("ps"), task(), plugins={"tensorflow": []}),
        too_few_can_succeed=mpi(policies=None, spec={"minSuccess": 2}),
    )
    pin("volcano/never-ends", cases)
    assert not misses(
        rule,
        sleeping=staying("sleep infinity"),
        policy_on_the_wrong_task=mpi(policies=None, worker={"policies": COMPLETES}),
        image_with_a_plugin=torch(restart=None),
        image_with_a_policy=volcano(task(restart=None), policies=COMPLETES),
        none_can_succeed=volcano(task(restart=None), minSuccess=1),
    )
    head = task("head", restart=None, pod={"containers": [container("head")]})
    assert not alarms(
        rule,
        policy=mpi(worker={"restart": "Always"}),
        job_wide_policy=mpi(policies=None, spec={"policies": [on("*", "TerminateJob")]}),
        min_success=mpi(policies=None, spec={"minSuccess": 1}),
        unknown_min_success=mpi(policies=None, spec={"minSuccess": UNKNOWN}),
        unknown_policies=mpi(policies=UNKNOWN),
        unknown_restart=volcano(task(script=TRAIN, restart=UNKNOWN)),
        deadline=mpi(policies=None, worker={"pod": {"activeDeadlineSeconds": 60}}),
        image_of_a_service=volcano(task(restart=None)),
        server=volcano(task(script="python -m vllm.entrypoints.openai.api_server", restart="Always")),
        loop=volcano(task(script="while curl a; do date; done", restart="Always")),
        all_stay=volcano(task("a", script="sleep infinity", restart=None), task(command=SSHD)),
        beside_an_unknown_image=volcano(task("a"), task(script="sleep infinity")),
        sshd_in_the_background=staying("/usr/sbin/sshd -D & python train.py"),
        stays_only_after_a_failure=staying("python train.py || sleep infinity"),
        may_stay=staying("if [ -f /debug ]; then sleep infinity; fi"),
        no_pods=volcano(task("a", script=TRAIN), task(count=0, command=SSHD)),
        ray_cluster=volcano(head, plugins={"ray": []}),
    )


def test_unreachable_min_success(pin):
    rule = "unreachable-min-success"
    pin("volcano/min-success", report(rule, with_a_policy=mpi(spec={"minSuccess": 4})))
    assert not alarms(
        rule,
        scaled_down=volcano(task(count=0), minSuccess=1),
        unknown=volcano(minSuccess=UNKNOWN),
        unknown_count=volcano(task(count=UNKNOWN), minSuccess=2),
    )


def test_job_wide_completion(pin):
    def two(first, policies=COMPLETES, **fields):
        return volcano(task(first, **fields), task(script=TRAIN, dependsOn=after(first)), policies=policies)

    rule = "preparation-completes-job"
    pin("volcano/preparation", report(rule, depended_on=two("tokens", script="python tokenize.py")))
    silent = {
        "own_policy": two("prepare", policies=None),
        "another_action": two("prepare", [on("TaskCompleted", "RestartJob")]),
        "stays": two("setup", command=SSHD),
        "always": two("prepare", restart="Always"),
        "alone": volcano(task("prepare"), policies=COMPLETES),
    }
    assert not alarms(rule, **silent, master=two("master", script=TRAIN), unknown_image=two("etcd"))
    assert not alarms("any-task-completes-job", **silent)


def test_min_available_hides_failure():
    def small(restart="Never", **spec):
        return volcano(task(count=2, restart=restart), **{"minAvailable": 1, **spec})

    assert not alarms(
        "min-available-hides-failure",
        whole=small(minAvailable=2),
        restarted=small("OnFailure"),
        handled=small(policies=RESTARTS),
        decided_by_a_policy=small(policies=COMPLETES),
        unknown_policies=small(policies=UNKNOWN),
    )


def test_ineffective_policy(pin):
    rule, by_code = "ineffective-volcano-policy", {"exitCode": 3, "action": "AbortJob"}
    task_failed = on("TaskFailed", "RestartJob")

    def having(*policies, restart="Never", **fields):
        return volcano(task(restart=restart, policies=list(policies), **fields))

    cases = report(
        rule,
        exit_code=having(by_code, restart="OnFailure"),
        among_events=having(on(["PodEvicted", "PodFailed"], "RestartJob"), restart="Always"),
        task_failed=having(task_failed),
        pending=having(on("PodPending", "AbortJob")),
        pending_among_events=having(on(["PodPending", "PodEvicted"], "AbortJob")),
        unknown_action=having({**by_code, "action": "Abort"}),
        no_action=having({"exitCode": 3}),
    )
    pin("volcano/ineffective-policy", cases)
    assert rules_in(having(*RESTARTS, restart=None, script=TRAIN)) == ["job-never-ends"]
    assert not alarms(
        rule,
        never=having(*RESTARTS, by_code),
        on_failure=having(task_failed, restart="OnFailure"),
        both_events=having(*RESTARTS, task_failed, restart="OnFailure"),
        star=having(on("*", "RestartJob"), restart="OnFailure"),
        deadline=having(*RESTARTS, restart="OnFailure", pod={"activeDeadlineSeconds": 60}),
        one_task_can_fail=mpi(spec={"policies": RESTARTS}),
        timeout=having(on("PodPending", "AbortJob", timeout="5m")),
        unknown_restart=having(*RESTARTS, restart=UNKNOWN),
        unknown_task=volcano(task(restart="OnFailure"), UNKNOWN, policies=RESTARTS),
        templated_action=having({**by_code, "action": UNKNOWN}),
    )


def test_restart_without_retries():
    rule = "restart-without-retries"
    assert not misses(rule, in_a_task=volcano(task(policies=[on("PodFailed", "RestartPod")]), maxRetry=1))
    assert not alarms(
        rule,
        no_restart=volcano(policies=COMPLETES, maxRetry=1),
        default=volcano(policies=RESTARTS, maxRetry=0),
        unknown=volcano(policies=RESTARTS, maxRetry=UNKNOWN),
    )


def test_unhandled_pod_failure():
    assert not alarms(
        "unhandled-pod-failure",
        restarted=torch(restart="OnFailure"),
        star=torch(spec={"policies": [on("*", "RestartJob")]}),
        unknown_policies=torch(spec={"policies": UNKNOWN}),
        alone=torch(workers=0),
        apart=volcano(task(count=4)),
    )


def test_istio_rules_apply():
    namespace = resource("v1", "Namespace", name="team", labels={"istio-injection": "enabled"})
    opted_out = volcano(task(labels={"sidecar.istio.io/inject": "false"}))
    jobs = {"plain": volcano(), "opted_out": opted_out}
    cases = {name: [named(job, namespace="team"), namespace] for name, job in jobs.items()}
    assert misses("sidecar-blocks-completion", **cases) == misses("missing-sidecar-opt-out", **cases) == ["opted_out"]
