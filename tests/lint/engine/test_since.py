import json
import os
import subprocess
from pathlib import Path

import pytest

from tests.rules.cases import as_yaml
from tests.rules.manifests import batch_job, gpus, resource
from tests.support import BAD_JOB, commit, job, run_git

pytestmark = pytest.mark.usefixtures("git")
LAUNCHER = batch_job(
    command=["torchrun", "--nproc-per-node=$(PROCESSES)", "fit.py"],
    envFrom=[{"configMapRef": {"name": "sizes"}}],
    resources=gpus(1),
    pod={"restartPolicy": "Never"},
)


def sizes(processes):
    return as_yaml({**resource("v1", "ConfigMap", name="sizes"), "data": {"PROCESSES": processes}})


@pytest.fixture
def new(run):
    """The file and rule of each finding."""

    def new(*arguments, since="HEAD"):
        code, out, errors = run("--since", since, "--format", "json", *arguments)
        findings = [(finding["path"], finding["rule"]) for finding in json.loads(out)["findings"]]
        assert (code, errors) == (int(bool(findings)), "")
        return findings

    return new


@pytest.fixture
def _old_fault(write, git):
    write("jobs/old.yaml", BAD_JOB)
    commit()


@pytest.mark.usefixtures("_old_fault")
class TestBesideAnOldFault:
    def test_summary_counts_it(self, run):
        assert "1 older finding not shown" in run("--since", "HEAD").out

    def test_moved_lines(self, new, write):
        write("jobs/old.yaml", f"{job(name='other')}---\n# a note\n{BAD_JOB}")
        assert new() == []

    def test_renamed_file(self, new):
        os.rename("jobs/old.yaml", "moved.yaml")
        assert new() == []

    def test_renamed_object(self, new, write):
        write("jobs/old.yaml", BAD_JOB.replace("resnet", "vit"))
        assert new() == []

    def test_copy_is_new(self, new, write):
        write("a/copy.yaml", BAD_JOB)
        assert new() == [("a/copy.yaml", "invalid-pod-value")]

    def test_changed_value_is_new(self, new, write):
        write("jobs/old.yaml", BAD_JOB.replace("always", "never"))
        assert new() == [("jobs/old.yaml", "invalid-pod-value")]

    def test_from_a_subfolder_the_whole_repository_counts(self, new, write, monkeypatch):
        write("other/new.yaml", BAD_JOB)
        monkeypatch.chdir(Path("jobs").absolute())
        assert new() == new("old.yaml") == [("../other/new.yaml", "invalid-pod-value")]
        assert new(".") == []

    def test_folder_that_is_new(self, new, write):
        write("other/new.yaml", BAD_JOB)
        assert new(os.path.abspath("other")) == [("other/new.yaml", "invalid-pod-value")]

    def test_untracked_file_can_be_left_out(self, new, write):
        write("draft.yaml", BAD_JOB)
        assert new("--tracked-only") == []
        run_git("add", "draft.yaml")
        assert new("--tracked-only") == [("draft.yaml", "invalid-pod-value")]

    def test_new_config_holds_for_both_sides(self, new, write):
        write(".jobs-lint.yaml", "extend-select: [missing-resource-limits]")
        assert new() == new("--config", os.path.abspath(".jobs-lint.yaml")) == []

    def test_changed_config_is_blamed(self, new, write):
        write(".jobs-lint.yaml", "ignore: [pod]")
        commit()
        write(".jobs-lint.yaml", "ignore: []")
        assert new() == [("jobs/old.yaml", "invalid-pod-value")]

    def test_cluster_file_that_is_not_committed(self, new, write, tmp_path_factory):
        outside = write(tmp_path_factory.mktemp("outside") / "cluster.yaml", as_yaml(resource("v1", "Namespace")))
        write(".gitignore", "platform/")
        write("platform/namespace.yaml", outside.read_text())
        assert new("--cluster", str(outside)) == new("--cluster", "platform") == []

    def test_job_in_a_new_cluster_folder_is_new(self, new, write):
        write("platform/all.yaml", as_yaml([resource("v1", "Namespace"), BAD_JOB]))
        assert new("--cluster", "platform") == [("platform/all.yaml", "invalid-pod-value")]

    def test_revision_that_cannot_be_checked_is_named(self, run, write):
        write(".jobs-lint.yaml", "selct: []")
        commit()
        write(".jobs-lint.yaml", "ignore: []")
        code, out, _ = run("--since", "HEAD")
        assert code == 1
        assert "skipped HEAD: it could not be checked, so every finding is new (.jobs-lint.yaml:1" in out

    def test_merge_base_is_compared_and_not_the_tip(self, new, write):
        run_git("checkout", "-b", "trunk")
        write("jobs/old.yaml", job())
        commit()
        run_git("checkout", "-b", "feature", "HEAD~1")
        write("new.yaml", BAD_JOB)
        commit()
        assert new(since="trunk") == [("new.yaml", "invalid-pod-value")]

    def test_work_tree_and_index_are_untouched(self, new, write):
        write("staged.yaml", job())
        run_git("add", "staged.yaml")
        before = {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}
        assert new() == []
        assert {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()} == before

    def test_shallow_clone_is_told_to_fetch(self, run, monkeypatch):
        run_git("branch", "trunk")
        commit()
        run_git("clone", "--depth=1", "--no-single-branch", Path.cwd().as_uri(), "shallow")
        monkeypatch.chdir("shallow")
        for revision in ("origin/trunk", "HEAD~1"):
            code, _, errors = run("--since", revision)
            assert (code, errors.count("\n"), "fetch-depth: 0" in errors) == (2, 1, True)

    def test_unrelated_history(self, run, write):
        run_git("branch", "trunk")
        run_git("checkout", "--orphan", "other")
        write("other.txt", "")
        commit()
        assert "no history in common with `trunk`" in run("--since", "trunk").err

    @pytest.mark.parametrize(
        ("arguments", "complaint"),
        [
            (["--since", "mian"], "git knows no revision `mian`; check its name"),
            (["--since=--output=x"], "git knows no revision"),
            (["--since", ""], "git knows no revision"),
            (["--since", "HEAD", "--fix"], "cannot go with"),
            (["--tracked-only"], "needs --since"),
        ],
    )
    def test_mistake_is_one_line_and_exit_2(self, run, arguments, complaint):
        code, out, errors = run(*arguments)
        assert (code, out, errors.count("\n"), complaint in errors) == (2, "", 1, True)


def test_change_elsewhere_is_blamed_for_the_job_that_it_breaks(new, write):
    write("jobs/fit.yaml", as_yaml(LAUNCHER))
    write("platform/sizes.yaml", sizes("1"))
    commit()
    write("platform/sizes.yaml", sizes("4"))
    assert [rule for _, rule in new("platform/sizes.yaml")] == ["processes-exceed-gpus"]


def test_deletion_is_blamed_where_a_cluster_shows_that_the_object_is_gone(new, write):
    trainer = "trainer.kubeflow.org/v1alpha1"
    write("jobs/fit.yaml", as_yaml({**resource(trainer, "TrainJob"), "spec": {"runtimeRef": {"name": "speech"}}}))
    write("runtimes/speech.yaml", as_yaml(resource(trainer, "ClusterTrainingRuntime", name="speech")))
    write("platform/vision.yaml", as_yaml(resource(trainer, "ClusterTrainingRuntime", name="vision")))
    commit()
    Path("runtimes/speech.yaml").unlink()
    assert new("--cluster", "platform") == [("jobs/fit.yaml", "missing-runtime")]
    assert new() == []


def test_everything_is_new_before_the_first_commit(new, write):
    write("job.yaml", BAD_JOB)
    assert new() == [("job.yaml", "invalid-pod-value")]


def test_tracked_file_counts_though_it_is_ignored_or_a_link(new, write):
    write(".gitignore", "*.yaml")
    write(".gitattributes", "*.yaml export-ignore")
    write("job.yaml", BAD_JOB)
    os.symlink("job.yaml", "link.yml")
    run_git("add", "--force", "job.yaml")
    commit()
    assert new() == []


def test_old_syntax_error_is_still_listed_as_skipped(run, write):
    write("job.yaml", job("a: b: c"))
    commit()
    code, out, _ = run("--since", "HEAD")
    assert (code, out.splitlines()[0]) == (0, "skipped job.yaml: invalid YAML on line 14")


def test_clone_without_the_old_content(run, write):
    write("job.yaml", BAD_JOB)
    commit()
    blob = run_git("rev-parse", "HEAD:job.yaml").strip()
    os.remove(f".git/objects/{blob[:2]}/{blob[2:]}")
    assert "lacks the earlier content of job.yaml" in run("--since", "HEAD").err


def test_outside_git_and_without_git(run, monkeypatch):
    monkeypatch.setattr(subprocess, "run", lambda *arguments, **options: open("no-such-git"))  # noqa: SIM115
    assert "--since: cannot start git" in run("--since", "HEAD").err
    os.rename(".git", "was-git")
    assert "--since needs a git repository" in run("--since", "HEAD").err
