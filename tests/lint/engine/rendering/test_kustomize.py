import os

import pytest

from tests.rules.cases import as_yaml
from tests.rules.manifests import batch_job, gpus, pytorch, replica, worker

OVERLAY, BASE = "prod/kustomization.yaml", "base/job.yaml"
LAUNCH = replica(1, command=["torchrun", "--nnodes=2", "train.py"])
WORKER = "/spec/pytorchReplicaSpecs/Worker"
CONTAINER = f"{WORKER}/template/spec/containers/0"


@pytest.fixture
def tree(write):
    def tree(overlay="", base=None):
        write(BASE, as_yaml(base or pytorch(Master=LAUNCH, Worker=LAUNCH)))
        write("base/kustomization.yaml", "resources: [job.yaml]\n")
        write(OVERLAY, f"resources: [../base]\nnamePrefix: prod-\n{overlay}")

    return tree


def operations(*lines):
    return "patches:\n  - target: {kind: PyTorchJob}\n    patch: |\n" + "".join(f"      - {line}\n" for line in lines)


def test_only_the_outermost_kustomization_is_rendered(report, tree, write):
    tree()
    write("extra/kustomization.yaml", "apiVersion: kustomize.config.k8s.io/v1alpha1\nkind: Component\n")
    found = report(BASE)
    assert ([entry["render"] for entry in found["checked"]], found["findings"]) == (["", "prod"], [])


@pytest.mark.parametrize(
    ("overlay", "rule", "text"),
    [
        (operations(f"{{op: replace, path: {WORKER}/replicas, value: 7}}"), "launcher-flag-conflict", "7"),
        (operations(f"{{op: add, path: {CONTAINER}/env, value: [{{name: A, value: 1}}]}}"), "wrong-type", "1"),
        (operations(f"{{op: add, path: {CONTAINER}/command/-, value: 5}}"), "wrong-type", "5"),
        (operations(f"{{op: remove, path: {CONTAINER}/image}}"), "missing-image", f"{CONTAINER}/image"),
        (
            operations(*(f"{{op: add, path: {CONTAINER}/imagePullPolicy, value: {one}}}" for one in ("first", "last"))),
            "invalid-pod-value",
            "last",
        ),
        ("nameSuffix: _x", "invalid-metadata", "_x"),
        ("namespace: a.b", "invalid-metadata", "a.b"),
        ("labels: [{pairs: {team: a b}}]", "invalid-metadata", "a b"),
        ("images: [{name: example.com/train, newTag: latest}]", "mutable-image-tag", "latest"),
    ],
)
def test_finding_lands_on_the_line_of_the_overlay(marked, tree, overlay, rule, text):
    tree(overlay)
    assert marked("--extend-select", "mutable-image-tag") == [(rule, OVERLAY, text)]


def test_patch_in_a_quoted_string(marked, tree):
    tree(f"patches: [{{target: {{kind: PyTorchJob}}, patch: '- {{op: add, path: {CONTAINER}/tty, value: 3}}'}}]")
    assert [(rule, path) for rule, path, _ in marked()] == [("wrong-type", OVERLAY)]


def test_patch_file_that_replaces_a_list(marked, tree, write):
    tree("patches: [{path: small.yaml}]", worker())
    write("prod/small.yaml", as_yaml(worker(None, image=None, resources=gpus(1))))
    assert [(rule, path) for rule, path, _ in marked()] == [("missing-image", "prod/small.yaml")]


def test_fault_of_the_base_is_reported_there_once(marked, tree, write):
    tree(
        operations(f"{{op: add, path: {CONTAINER}/imagePullPolicy, value: Sometimes}}"),
        worker(imagePullPolicy="Sometimes"),
    )
    write("dev/kustomization.yaml", "resources: [../base]")
    assert marked() == [("invalid-pod-value", BASE, "Sometimes")]


def test_comment_in_an_overlay_silences_it(marked, tree):
    tree(operations(f"{{op: replace, path: {WORKER}/replicas, value: 7}}  # jobs-lint: ignore[launch]"))
    assert marked() == []


def test_generated_script_is_traced_to_its_file(marked, tree, write):
    mounts, volumes = [{"name": "run", "mountPath": "/run"}], [{"name": "run", "configMap": {"name": "run"}}]
    pod = {"restartPolicy": "Never", "volumes": volumes}
    job = batch_job(command=["bash", "/run/run.sh"], resources=gpus(1), volumeMounts=mounts, pod=pod)
    tree("configMapGenerator: [{name: run, files: [run.sh]}]", job)
    write("prod/run.sh", "set -e\ntorchrun --nproc-per-node=4 train.py\n")
    assert marked() == [("processes-exceed-gpus", "prod/run.sh", "--nproc-per-node=4")]


def test_failure_is_a_finding_only_if_it_is_listed(report, reasons, tree, write):
    tree("patches: [{path: gone.yaml}]")
    assert reasons().startswith(f"{OVERLAY}: checked unrendered, since kustomize cannot render prod: ")
    write(".jobs-lint.yaml", "render: [{kustomization: prod}]")
    (finding,) = report()["findings"]
    assert (finding["rule"], "gone.yaml" in finding["message"], os.getcwd() in finding["message"]) == (
        "render-failed",
        True,
        False,
    )


@pytest.mark.parametrize(
    ("overlay", "reason"),
    [
        ("components: ['https://git.invalid/a/b']", "has a remote resource on line 3"),
        ("components: [git.invalid/a/b]", "has a remote resource on line 3"),
        ("patches: [{path: 'https://files.invalid/a.yaml'}]", "has a remote resource on line 3"),
        ("components: [../../elsewhere]", "names a path outside the repository"),
        ("helmCharts: [{name: fit}]", "it has `helmCharts`"),
        ("generators: [plugin.yaml]", "it needs a plugin"),
    ],
)
def test_tree_that_needs_more_is_skipped(reasons, tree, write, overlay, reason):
    tree(overlay)
    write("prod/plugin.yaml", "apiVersion: example.com/v1\nkind: Maker\nmetadata: {name: maker}\n")
    assert f"{OVERLAY}: not rendered: " in reasons()
    assert reason in reasons()
