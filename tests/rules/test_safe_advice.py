"""A safe fix never changes what a job does, and following the help never makes it worse, on any target."""

import pytest

from tests.rules.cases import RELEASES, alarms, as_yaml, messages_of
from tests.rules.manifests import UNKNOWN, cron_job, elastic, gpus, pytorch, replica, runtime, step, train_job, worker
from tests.support import check, job


def finding(rule, content, release="1.9"):
    (found,) = check(as_yaml(content), select=[rule], targets={"training-operator": release}).findings
    return found


@pytest.mark.parametrize(
    ("mode", "advice"),
    [
        ("0400", "write `0400` with no quotes, or 256 in JSON"),
        ("644", "remove the quotes; if it is octal, write `0644` with no quotes, or 420 in JSON"),
    ],
)
@pytest.mark.parametrize("field", ["defaultMode: '%s'", "items: [{key: a, path: a, mode: '%s'}]"])
def test_quoted_file_mode_that_could_be_octal_has_no_fix(field, mode, advice):
    found = finding("wrong-type", job(pod=f"volumes: [{{name: a, configMap: {{name: a, {field % mode}}}}}]"))
    assert (found.fix, found.help) == (None, advice)


@pytest.mark.parametrize(
    ("pod", "fix"),
    [
        ("volumes: [{name: a, configMap: {name: a, defaultMode: '384'}}]", "safe"),
        ("volumes: [{name: a, configMap: {name: a, defaultMode: '7'}}]", "safe"),
        ("priority: '400'", "safe"),
        ("priority: '0'", "safe"),
        ("priority: '010'", None),
    ],
)
def test_quoted_number_is_fixed_where_it_has_one_meaning(pod, fix):
    assert finding("wrong-type", job(pod=pod)).fix == fix


def test_moving_a_restart_policy_into_effect_is_unsafe():
    assert finding("ignored-restart-policy", worker(pod={"restartPolicy": "Never"})).fix == "unsafe"


@pytest.mark.parametrize(
    ("master", "release", "fix", "advice"),
    [
        (None, "1.7", None, "upgrade the operator to 1.8"),
        (None, "1.8", "safe", 'set `spec.nprocPerNode: "4"`'),
        (replica(), "1.7", "unsafe", "multiplies WORLD_SIZE"),
        (replica(), "1.9", "unsafe", "multiplies WORLD_SIZE"),
    ],
)
def test_moving_the_process_count(master, release, fix, advice):
    found = finding("deprecated-field", elastic(master=master, nProcPerNode=4), release)
    assert (found.fix, advice in found.help) == (fix, True)


def with_master(*flags):
    command = ["torchrun", *flags, "train.py"]
    return pytorch(Master=replica(command=command), Worker=replica(2))


@pytest.mark.parametrize("release", RELEASES["training-operator"])
def test_launcher_flag_is_removed_only_where_the_operator_takes_its_place(release):
    nnodes = finding("launcher-flag-conflict", with_master("--nnodes=4"), release).help
    standalone = finding("launcher-flag-conflict", with_master("--standalone"), release).help
    if release < "1.7":
        assert nnodes == "set it to 3"
        assert standalone.startswith("use `--nnodes=3 --node_rank=$(RANK) --master_addr=$(MASTER_ADDR)")
    else:
        assert (nnodes, standalone) == ("remove the flag: the operator sets the number", "remove the flag")


def test_train_jobs_flag_is_removed_only_where_its_runtime_is_known():
    own = train_job(numNodes=2, command=["torchrun", "--nnodes=4", "train.py"])
    assert finding("launcher-flag-conflict", own).help == "set it to 2"
    assert finding("launcher-flag-conflict", [own, runtime(step(), torch={})]).help.startswith("remove the flag")


def test_help_names_the_flag_where_that_gives_the_seats():
    command = ["torchrun", "--nnodes=1:3", "train.py"]
    content = elastic(3, master=replica(command=command), maxReplicas=8)
    assert "`--nnodes`" in finding("master-in-elastic-job", content).help


def test_batch_jobs_own_label_ties_no_other_key_to_the_operator():
    selector = {"matchLabels": {"job-name": "a", "replica-index": "0"}}
    spread = {"maxSkew": 1, "topologyKey": "zone", "whenUnsatisfiable": "DoNotSchedule", "labelSelector": selector}
    assert not alarms("deprecated-label", cron=cron_job(pod={"topologySpreadConstraints": [spread]}))


def test_messages_state_only_what_is_known():
    unknown_count = worker(UNKNOWN, command=["torchrun", "--nproc-per-node=2", "train.py"], resources=gpus(4))
    assert messages_of("idle-gpus", unknown_count) == ["each pod has 4 GPUs, but --nproc-per-node 2 uses only 2 of 4"]
    one_byte = worker(resources={"limits": {"memory": 1}})
    assert messages_of("suspicious-quantity", one_byte) == ["memory `1` is 1 byte"]
