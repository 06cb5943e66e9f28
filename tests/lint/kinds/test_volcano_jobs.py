"""The views of a Volcano Job, and how it is told from a batch Job."""

import subprocess
import sys

import pytest

from jobs_lint.kinds.volcano.flags import Reason
from tests.lint.kinds.support import view
from tests.rules.cases import as_yaml, rules_in
from tests.rules.manifests import MORE, UNKNOWN, batch_job, env, gpus, named, resource
from tests.rules.volcano_jobs import API_VERSION, COMPLETES, mpi, on, task, torch, volcano
from tests.support import check

CLAIM = {"mountPath": "/data", "volumeClaimName": "data"}


def job_of(item, **releases):
    return view(as_yaml(item), **releases)


def variables(item, position=-1, index=0, container=-1):
    group = job_of(item).groups[position]
    injected = group.injected_variables(group.pod.all_containers[container], index)
    return {name: value.text for name, value in injected.items()}


def value(number):
    return number and number.value


def test_groups_have_the_webhooks_defaults():
    job = job_of(volcano(task(None, 2), task("eval", None), task("", UNKNOWN), task(UNKNOWN)))
    assert [(one.role, value(one.count)) for one in job.groups] == [
        ("default0", 2),
        ("eval", 0),
        ("", None),  # the CRD refuses an empty name
        ("", 1),
    ]
    assert not job.lists_every_group
    assert job_of(volcano(task("")), volcano="1.13").groups[0].role == "default0"


@pytest.mark.parametrize(
    ("fields", "stated", "size"),
    [
        ({}, None, 9),
        ({}, 0, 9),
        ({}, 2, 2),
        ({}, UNKNOWN, None),
        ({"minAvailable": 0}, None, 1),
        ({"minAvailable": UNKNOWN}, None, None),
        ({"partitionPolicy": {"totalPartitions": 2, "partitionSize": 4}}, None, 9),
        ({"partitionPolicy": {"totalPartitions": 2, "partitionSize": 4, "minPartitions": 1}}, None, 5),
        ({"partitionPolicy": {"totalPartitions": 2, "partitionSize": UNKNOWN, "minPartitions": 1}}, None, None),
    ],
)
def test_size_of_the_gang(fields, stated, size):
    assert value(job_of(volcano(task("master"), task("worker", 8, **fields), minAvailable=stated)).minimum) == size


def test_pod_is_completed_and_its_template_is_not():
    own = task("master", restart=None, pod={"hostNetwork": True, "initContainers": [{"name": "wait", "image": "a"}]})
    item = volcano(own, task(), plugins={"mpi": []}, volumes=[CLAIM], priorityClassName="high", queue="research")
    job = job_of(named(item, labels={"team": "a", "volcano.sh/preemptable": "true"}))
    pod = job.groups[0].pod
    defaults = ("restartPolicy", "schedulerName", "priorityClassName", "dnsPolicy")
    assert [pod.spec[name].text for name in defaults] == ["Always", "volcano", "high", "ClusterFirstWithHostNet"]
    assert [[mount["mountPath"].text for mount in one.node["volumeMounts"]] for one in pod.all_containers] == [
        ["/etc/volcano", "/root/.ssh"],
        ["/data", "/etc/volcano", "/root/.ssh"],
    ]
    assert [port["name"].text for port in pod.containers[0].node["ports"]] == ["mpijob-port"]
    assert [one.get("persistentVolumeClaim", "claimName").text for one in pod.spec["volumes"]] == ["data"]
    assert {name.removeprefix("volcano.sh/"): one.text for name, one in next(job.pod_labels()).fields.items()} == {
        "job-name": "resnet",
        "job-namespace": "",
        "queue-name": "research",
        "task-spec": "master",
        "task-index": "",
        "preemptable": "true",
    }
    assert job.pods[0].spec["restartPolicy"].absent
    assert job.pods[0].containers[0].node["volumeMounts"].absent


def test_templates_own_settings_beat_the_jobs():
    own = task(pod={"schedulerName": "mine", "priorityClassName": "low"})
    spec = job_of(volcano(own, schedulerName="volcano", priorityClassName="high")).groups[0].pod.spec
    assert (spec["schedulerName"].text, spec["priorityClassName"].text) == ("mine", "low")


def test_variables_of_env_and_svc():
    item = volcano(task("ps"), task("gpu-worker", 2), plugins={"env": [], "svc": []})
    assert variables(item, index=1) == {
        "VC_TASK_INDEX": "1",
        "VK_TASK_INDEX": "1",
        "VC_PS_HOSTS": "resnet-ps-0.resnet",
        "VC_PS_NUM": "1",
        "VC_GPU_WORKER_HOSTS": "resnet-gpu-worker-0.resnet,resnet-gpu-worker-1.resnet",
        "VC_GPU_WORKER_NUM": "2",
    }
    assert variables(volcano()) == {}


@pytest.mark.parametrize(
    ("own", "hosts", "number"),
    [
        (task(count=2, pod={"hostname": "a", "subdomain": "b"}), "a.b", "1"),
        (task(count=2, pod={"hostname": UNKNOWN}), None, None),
        (task(count=2, pod={"subdomain": UNKNOWN}), None, "2"),
        (task(count=UNKNOWN), None, None),
        (task(count=2_000_000_000), None, "2000000000"),
    ],
)
def test_host_list(own, hosts, number):
    assert variables(volcano(own, plugins={"svc": []})) == {"VC_WORKER_HOSTS": hosts, "VC_WORKER_NUM": number}


def test_variables_of_pytorch():
    item = torch(task("eval"), arguments=["--port", "29500"], pod={"initContainers": [{"name": "a", "image": "a"}]})
    shared = {"MASTER_ADDR": "resnet-master-0.resnet", "MASTER_PORT": "29500", "WORLD_SIZE": "4"}

    def own(*place):
        return {name: text for name, text in variables(item, *place).items() if not name.startswith("VC_")}

    assert [own(0), own(1, 2), own(2)] == [{**shared, "RANK": "0"}, {**shared, "RANK": "3"}, shared]
    assert own(1, 0, 0) == {}
    assert "MASTER_ADDR" not in variables(volcano(plugins={"pytorch": []}))


def test_variables_of_mpi_and_tensorflow():
    assert variables(mpi(), 0)["MPI_HOST"] == "resnet-worker-0.resnet,resnet-worker-1.resnet"
    assert "MPI_HOST" not in variables(mpi(), 1)
    tensorflow = [variables(volcano(task(count=count), plugins={"tensorflow": []})) for count in (1, 2)]
    assert ["TF_CONFIG" in one for one in tensorflow] == [False, True]


@pytest.mark.parametrize(
    ("item", "is_whole"),
    [
        (torch(), True),
        (volcano(task("master"), plugins={"pytorch": []}), True),
        (volcano(task("master"), task("trainer"), plugins={"pytorch": []}), False),
        (volcano(plugins={"pytorch": []}), False),
        (volcano(plugins=UNKNOWN), False),
        (volcano(plugins=MORE), False),
        (volcano(task(UNKNOWN), plugins={"svc": []}), False),
        (volcano(*(task(f"t{number}") for number in range(65)), plugins={"svc": []}), False),
    ],
)
def test_whether_every_variable_is_known(item, is_whole):
    assert job_of(item).groups[0].lists_every_variable == is_whole


@pytest.mark.parametrize(
    ("arguments", "master", "port", "reason"),
    [
        ([], "master", "23456", None),
        (["-master", "a", "--port=0x10"], "a", "16", None),
        (["--port=010", "--wait-master-enabled", "--master=a=b"], "a=b", "8", None),
        (["--wait-master-enabled=T", "--master=a", "--master=b"], "b", "23456", None),
        (["--master a", "--port=1"], "master", "23456", Reason.UNKNOWN_FLAG),
        (["--port=1", "master=a"], "master", "1", Reason.NO_FLAG),
        (["--", "--port=1"], "master", "23456", Reason.NO_FLAG),
        (["---port=1"], "master", "23456", Reason.NO_FLAG),
        (["--master"], "master", "23456", Reason.NO_VALUE),
        (["--port=high", "--master=a"], "master", "0", Reason.BAD_VALUE),
        (["--wait-master-enabled=yes"], "master", "23456", Reason.BAD_VALUE),
        ([f"--port={UNKNOWN}", "--master=a"], "a", None, None),
        (["--master", UNKNOWN], None, "23456", None),
        (["--port=1", UNKNOWN], None, None, None),
        (UNKNOWN, None, None, None),
    ],
)
def test_arguments_are_read_as_go_reads_them(arguments, master, port, reason):
    plugin = job_of(volcano(plugins={"pytorch": arguments})).plugins.get("pytorch")
    assert (plugin["master"].text, plugin["port"].text, plugin.stop and plugin.stop.reason) == (master, port, reason)


@pytest.mark.parametrize(
    ("item", "peers"),
    [
        (torch(script="torchrun train.py"), 4),
        (torch(task("board", script="tensorboard"), script="torchrun train.py"), 4),
        (torch(task("more", script="torchrun train.py"), script="torchrun train.py"), None),
        (volcano(task("master", script="etcd"), task(script="torchrun a.py"), plugins={"pytorch": []}), None),
        (torch(workers=UNKNOWN), None),
        (torch(workers=None), None),
        (volcano(task(count=4)), None),
    ],
)
def test_peers(item, peers):
    assert value(job_of(item).peer_count) == peers


@pytest.mark.parametrize(
    ("script", "hosts"),
    [
        ('mpirun --host "$MPI_HOST" a', 2),
        ("mpirun -H ${VC_WORKER_HOSTS} a", 2),
        ("mpirun --hostfile /etc/volcano/worker.host a", 2),
        ("mpirun -H $VC_MASTER_HOSTS a", 1),
        ("mpirun -H localhost,$MPI_HOST a", None),
        ("mpirun -H $MPI_HOST a; mpirun a", None),
        ("mpirun a", None),
        ("python a.py", None),
    ],
)
def test_host_file_is_what_mpirun_names(script, hosts):
    host_file = job_of(mpi(script)).host_file
    assert (host_file and host_file.hosts.value) == hosts


@pytest.mark.parametrize(
    ("item", "decider", "awaited"),
    [
        (volcano(), "worker", ["worker"]),
        (mpi(), "master", ["master"]),
        (torch(), None, ["master", "worker"]),
        (torch(spec={"minSuccess": 1}), None, []),
        (torch(spec={"policies": COMPLETES}), None, []),
        (torch(spec={"policies": UNKNOWN}), None, []),
        (torch(spec={"policies": [on("TaskCompleted", UNKNOWN)]}), None, []),
        (mpi(policies=[on("*", "RestartJob")], spec={"policies": COMPLETES}), "worker", ["worker"]),
    ],
)
def test_what_ends_the_job(item, decider, awaited):
    job = job_of(item)
    assert (job.deciding_group and job.deciding_group.role) == decider
    assert [group.role for group in job.groups if group.is_awaited] == awaited


JOINED = "torchrun --nnodes={} --node_rank={} --master_addr={} train.py"
SHARED_MEMORY = {"volumes": [{**CLAIM, "mountPath": "/dev/shm"}]}
NODE_DNS = {"hostNetwork": True, "dnsPolicy": "ClusterFirst"}
OPEN_MPI = "mpirun --allow-run-as-root -H $MPI_HOST"


@pytest.mark.parametrize(
    ("item", "rules"),
    [
        (torch(script=JOINED.format("$WORLD_SIZE", "$RANK", "$MASTER_ADDR")), []),
        (torch(script=JOINED.format(2, "$RANK", "$MASTER_ADDR")), ["launcher-flag-conflict"]),
        (torch(script="torchrun train.py"), ["launcher-flag-conflict"]),
        (torch(script=JOINED.format(4, 0, "$MASTER_ADDR")), ["node-rank-conflict"]),
        (torch(script=JOINED.format(4, "$PET_NODE_RANK", "$MASTER_ADDR")), ["unset-launch-variable"]),
        (torch(script=JOINED.format(4, "$RANK", "resnet-master-0")), ["unreachable-rendezvous"]),
        (torch(script=JOINED.format(4, "$RANK", "$MASTER_ADDR"), spec={"plugins": UNKNOWN}), []),
        (torch(env=env(RANK="0")), ["overridden-env"]),
        (torch(pod={"hostNetwork": True}), []),
        (torch(pod=NODE_DNS), ["host-network-without-cluster-dns"]),
        (torch(script="python train.py; sleep infinity"), ["idle-after-training"]),
        (mpi(worker={"command": ["sleep", "infinity"]}), []),
        (mpi(worker={"command": ["sh", "-c", "python warm.py; /usr/sbin/sshd; sleep infinity"]}), []),
        (mpi(worker={"resources": gpus(8)}), ["missing-shared-memory"]),
        (mpi(worker={"resources": gpus(8)}, spec=SHARED_MEMORY), []),
        (mpi(resources=gpus(1)), ["idle-launcher-gpus"]),
        (mpi(f"{OPEN_MPI} -N 2 -np 8 python train.py"), ["conflicting-mpirun-options"]),
        (mpi(f"{OPEN_MPI} python train.py", env=env(NCCL_IB_HCA="mlx5")), ["unforwarded-mpi-variable"]),
        (mpi(volumeMounts=[{"name": "resnet-svc", "mountPath": "/hosts"}]), ["undefined-volume"]),
        (volcano(task(imagePullPolicy="always")), ["invalid-pod-value"]),
    ],
)
def test_rules_for_every_kind_apply(item, rules):
    assert list(dict.fromkeys(rules_in(item))) == rules


@pytest.mark.parametrize(
    "api_version", ["batch/v1", "batch.volcano.sh/v1", "volcano.sh/v1alpha1", "scheduling.volcano.sh/v1beta1", None]
)
def test_wrong_api_version_is_one_finding(api_version):
    (finding,) = check(as_yaml({**volcano(), "apiVersion": api_version})).findings
    assert (finding.rule, finding.help) == ("unknown-kind", f"use `{API_VERSION}`")


def test_templated_api_version_is_told_by_the_fields():
    items = (volcano(), batch_job(pod={"restartPolicy": "Never"}))
    assert [job_of({**item, "apiVersion": UNKNOWN}).kind for item in items] == ["Job.batch.volcano.sh", "Job"]


def test_batch_job_with_a_template_stays_one():
    assert rules_in(batch_job({"tasks": [task()]}, pod={"restartPolicy": "Never"})) == ["unknown-field"]


@pytest.mark.parametrize("kind", ["Job", "Job.batch.volcano.sh"])
def test_policies_tell_the_two_jobs_apart(write, kind):
    policy = {"name": "pull", "match": {"kinds": [kind], "each": "container"}, "message": "no pull policy"}
    write("policies.yaml", as_yaml({"policies": [{**policy, "schema": {"required": ["imagePullPolicy"]}}]}))
    write(".jobs-lint.yaml", "policies: [policies.yaml]\n")
    result = check(as_yaml([volcano(), batch_job()]), config=".jobs-lint.yaml", select=["pull"])
    assert [finding.object for finding in result.findings] == [f"{kind}/resnet"]


def test_job_in_a_cron_job_is_checked():
    def cron_job(own):
        return resource(API_VERSION, "CronJob", {"schedule": "0 0 * * *", "jobTemplate": {"spec": own["spec"]}})

    assert rules_in(cron_job(mpi())) == []
    assert rules_in(cron_job(volcano(task(image=None)))) == ["missing-image"]
    assert rules_in(resource(API_VERSION, "CronJob", {})) == []


def test_patch_hides_only_what_it_changes(write, run):
    script = JOINED.format(4, "$RANK", "$MASTER_ADDR")
    write("job.yaml", as_yaml(torch(script=script, imagePullPolicy="always", spec={"plugins": None})))
    before = run("--format", "concise").out
    patch = as_yaml(resource(API_VERSION, "Job", {"plugins": {"pytorch": []}}))
    write("kustomization.yaml", as_yaml({"resources": ["job.yaml"], "patches": [{"patch": patch}]}))
    after = run("--format", "concise").out
    assert ["unset-launch-variable" in one for one in (before, after)] == [True, False]
    assert "invalid-pod-value" in after


@pytest.mark.parametrize(("item", "is_read"), [(batch_job(), False), (volcano(), True)])
def test_schema_is_read_only_for_a_volcano_job(write, item, is_read):
    write("job.yaml", as_yaml(item))
    program = (
        "import sys; opened = []; sys.addaudithook(lambda event, args: event == 'open' and opened.append(args[0]))\n"
        "import jobs_lint; jobs_lint.lint_text(open('job.yaml').read())\n"
        "print(any(str(path).endswith('volcano.json') for path in opened))"
    )
    output = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=True).stdout
    assert output == f"{is_read}\n"
