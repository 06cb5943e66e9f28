"""Objects in other files."""

from jobs_lint import lint_paths
from tests.support import job, service

OWN_LABEL = job().replace("        spec:\n", "        metadata: {labels: {job-name: resnet}}\n        spec:\n")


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
