"""Objects in other files, and kustomize."""

import pytest

from jobs_lint import lint_paths
from tests.support import job, service

OWN_LABEL = job().replace("        spec:\n", "        metadata: {labels: {job-name: resnet}}\n        spec:\n")
PATCH = job("volumeMounts: [{name: data, mountPath: /data}]").replace(
    "              image: example.com/train:1.0\n", ""
)


def rules(*paths):
    return [finding.rule for finding in lint_paths(paths).findings]


def test_one_file_finds_its_context_and_only_it_is_reported(git, write):
    write("jobs/job.yaml", job("tty: 1"))
    write("network/service.yaml", service(job_name="resnet"))
    assert rules("network/service.yaml") == ["deprecated-label"]
    assert rules(".") == ["wrong-type", "deprecated-label"]


def test_outside_git_the_context_is_the_folder_and_the_paths_given(write):
    write("jobs/job.yaml", job())
    write("network/service.yaml", service(job_name="resnet"))
    assert rules("network") == []
    assert rules("network", "jobs") == ["deprecated-label"]


def test_nearest_job_wins(git, write):
    write("far/job.yaml", OWN_LABEL)
    write("near/job.yaml", job())
    write("near/service.yaml", service(job_name="resnet"))
    assert rules("near/service.yaml") == ["deprecated-label"]


def test_tie_is_unknown(git, write):
    selecting = service(**{"training.kubeflow.org/job-name": "resnet", "training.kubeflow.org/replica-type": "master"})
    write("service.yaml", selecting)
    write("a/job.yaml", job())
    assert rules("service.yaml") == ["missing-master-reference"]
    write("b/job.yaml", job())
    assert rules("service.yaml") == []


@pytest.mark.parametrize("listing", ["patches: [{path: ../patch.yaml}]", "patchesStrategicMerge: [../patch.yaml]"])
def test_patch_is_partial_but_still_checked(listing, git, write):
    write("patch.yaml", PATCH + "              ttyy: true\n")
    assert rules("patch.yaml") == ["missing-image", "undefined-volume", "unknown-field"]
    write("overlay/kustomization.yaml", listing)
    assert rules("patch.yaml") == ["unknown-field"]


def test_overlay_may_complete_its_base(git, write):
    write("base/job.yaml", PATCH.replace("resnet", "7b\n  namespace: FILLED_IN"))
    write("base/kustomization.yaml", "resources: [job.yaml]")
    assert rules("base") == ["invalid-job-name", "invalid-metadata", "missing-image", "undefined-volume"]
    write(
        "prod/kustomization.yaml", "resources: [../base]\nnamePrefix: prod-\nnamespace: prod\npatches: [{path: p.yaml}]"
    )
    write("prod/p.yaml", "kind: Deployment")
    assert rules("base") == ["missing-image", "undefined-volume"]
    write("prod/p.yaml", "kind: PyTorchJob\nmetadata: {name: another}")
    assert rules("base") == ["missing-image", "undefined-volume"]
    write("prod/p.yaml", "kind: PyTorchJob\nmetadata: {name: 7b}")
    assert rules("base") == []


@pytest.mark.parametrize(
    "change",
    [
        "transformers: [p.yaml]",
        "patches: [{path: p.yaml, target: {kind: 'TFJob|PyTorchJob', name: 'res.*'}}]",
    ],
)
def test_other_ways_to_patch(change, write):
    write("job.yaml", PATCH)
    write("p.yaml", "kind: PatchTransformer\ntarget: {kind: PyTorchJob}")
    write("kustomization.yaml", f"resources: [job.yaml]\n{change}")
    assert rules(".") == []
