"""`extend`, `enforce` and `require-reasons`."""

import json
import os

import pytest

from tests.support import job

RULE, FAULTY = "invalid-pod-value", job("imagePullPolicy: always")
SILENCED = job(f"imagePullPolicy: always  # jobs-lint: ignore[{RULE}]")
POLICY = "policies: [{name: labelled, message: m, expression: has(job.labels.team)}]"


@pytest.fixture
def report(run, git):
    def report(*arguments):
        code, out, errors = run("--format=json", *arguments)
        assert code != 2, errors
        return json.loads(out)

    return report


@pytest.fixture
def found(report):
    return lambda *arguments: [(one["rule"], one["severity"]) for one in report(*arguments)["findings"]]


class TestExtend:
    def test_settings_add_up_and_the_nearer_wins(self, write, found):
        write("lint/policies.yaml", POLICY)
        write("lint/base.yaml", "policies: [policies.yaml]\nignore: [pod]\nseverity: {labelled: warning}")
        write("team/job.yaml", FAULTY)
        write("team/.jobs-lint.yaml", "extend: ../lint/base.yaml\npolicies: [../lint/policies.yaml]")
        assert found() == [("labelled", "warning")]
        write("team/.jobs-lint.yaml", "extend: ../lint/base.yaml\nextend-select: [pod]\nseverity: {custom: error}")
        assert found() == [("labelled", "error"), (RULE, "error")]

    def test_paths_are_relative_to_their_own_file(self, write, found, run):
        write("pyproject.toml", '[tool.jobs-lint]\nfail-on = "never"\nexclude = ["team/old"]')
        write("base.yaml", "extend: pyproject.toml\noverrides: [{paths: [team/a.yaml], ignore: [pod]}]")
        write("team/.jobs-lint.yaml", "extend: ../base.yaml")
        for name in ("a", "b", "old/c"):
            write(f"team/{name}.yaml", FAULTY)
        os.chdir("team")
        assert (len(found()), run().code) == (1, 0)

    @pytest.mark.parametrize(
        ("base", "complaint"),
        [
            ("gone.yaml", "there is no file `gone.yaml`"),
            ("loop.yaml", "leads back to this config"),
            ("pyproject.toml", "has no [tool.jobs-lint] table"),
            ("bad.yaml", "bad.yaml:1:11: unknown rule or group `pods`"),
        ],
    )
    def test_mistake(self, write, run, base, complaint):
        write("loop.yaml", "extend: .jobs-lint.yaml")
        write("pyproject.toml", "")
        write("bad.yaml", "enforce: [pods]")
        write(".jobs-lint.yaml", f"extend: {base}")
        code, _, errors = run()
        assert (code, complaint in errors) == (2, True)


class TestEnforce:
    @pytest.mark.parametrize(
        "nested",
        [
            "",
            "ignore: [all]",
            "select: [yaml]",
            "severity: {all: warning}",
            "exclude: [job.yaml]",
            "overrides: [{paths: ['*'], ignore: [pod, custom]}]",
            "extend: ../.jobs-lint.yaml\nignore: [labelled, pod]",
            "policies: [lax.yaml]",
            "fail-on: never",
            "baseline: accepted.json",
        ],
    )
    @pytest.mark.parametrize("folder", [".", "team", "team/deep"])
    def test_nested_config_changes_nothing(self, write, found, run, nested, folder):
        write("policies.yaml", POLICY)
        write(".jobs-lint.yaml", "policies: [policies.yaml]\nenforce: [custom, pod]")
        write("team/deep/job.yaml", FAULTY)
        write("team/lax.yaml", POLICY.replace("has(job.labels.team)", "'true'"))
        run("--write-baseline", "team/accepted.json")
        write("team/.jobs-lint.yaml", nested)
        os.chdir(folder)
        assert (found(), run().code) == ([("labelled", "error"), (RULE, "error")], 1)

    def test_nested_config_keeps_its_say_on_the_rest(self, write, found):
        write(".jobs-lint.yaml", "enforce: [too-many-gpus]\nsettings: {too-many-gpus: {per-pod: 2}}")
        write("team/job.yaml", job("imagePullPolicy: always\nresources: {limits: {nvidia.com/gpu: 4}}"))
        own = "settings: {too-many-gpus: {per-pod: 8}}\nignore: [launch]\n"
        write("team/.jobs-lint.yaml", own + "severity: {pod: warning, too-many-gpus: error}")
        assert found() == [(RULE, "warning"), ("too-many-gpus", "error")]
        write("team/.jobs-lint.yaml", own + "exclude: [job.yaml]")
        assert found() == [("too-many-gpus", "warning")]

    @pytest.mark.parametrize(
        "own",
        [
            "overrides: [{paths: [team], ignore: [pod]}]",
            "exclude: [team]",
            "baseline: accepted.json",
        ],
    )
    @pytest.mark.parametrize("folder", [".", "team"])
    def test_the_config_itself_can_exempt(self, write, found, run, own, folder):
        write("team/job.yaml", FAULTY)
        run("--write-baseline", "accepted.json")
        write(".jobs-lint.yaml", f"enforce: [pod]\n{own}")
        write("team/.jobs-lint.yaml", "")
        os.chdir(folder)
        assert found() == []

    def test_so_can_the_command_line_and_its_own_ignore(self, write, found):
        write("team/job.yaml", SILENCED)
        write(".jobs-lint.yaml", "select: [launch]\nenforce: [pod]")
        write("team/.jobs-lint.yaml", "select: [launch]")
        assert (found(), found("--ignore", "pod")) == ([(RULE, "error")], [])
        write(".jobs-lint.yaml", f"enforce: [pod]\nignore: [{RULE}]")
        write("team/.jobs-lint.yaml", "")
        assert found() == []

    def test_declared_kinds_and_the_cluster_reach_below(self, write, found):
        kind = "{group: example.com, kind: Fit, pods: [{template: spec.template}]}"
        write(".jobs-lint.yaml", f"enforce: [cluster]\ncluster: live.yaml\nkinds: [{kind}]")
        write("live.yaml", "apiVersion: scheduling.k8s.io/v1\nkind: PriorityClass\nmetadata: {name: low}")
        pod = "{priorityClassName: urgent, containers: [{name: a, image: a}]}"
        write(
            "team/job.yaml",
            f"apiVersion: example.com/v1\nkind: Fit\nmetadata: {{name: a}}\nspec: {{template: {{spec: {pod}}}}}",
        )
        write("team/.jobs-lint.yaml", 'cluster: ""')
        assert found() == [("missing-class", "error")]

    @pytest.mark.parametrize(
        "text",
        [
            SILENCED,
            "# jobs-lint: ignore-file[all] reason\n" + FAULTY,
            FAULTY.replace("name: resnet", "name: resnet\n  annotations: {jobs-lint/ignore: pod}"),
        ],
    )
    def test_comment_that_tries_is_told_why(self, write, report, text):
        write(".jobs-lint.yaml", "enforce: [pod]")
        write("job.yaml", text)
        (finding,) = (one for one in report()["findings"] if one["rule"] == RULE)
        assert finding["related"][-1]["message"] == "this has no effect, since .jobs-lint.yaml enforces the rule"

    def test_comment_is_reported_with_or_without_a_finding(self, write, report):
        write(".jobs-lint.yaml", "enforce: [pod]")
        for text in (SILENCED, SILENCED.replace("always", "Always")):
            write("job.yaml", text)
            assert report()["findings"][-1]["message"].endswith("since .jobs-lint.yaml enforces it")

    def test_config_that_enforces_nothing_is_not_read_from_below(self, write, found):
        write(".jobs-lint.yaml", "extend-select: [misspelt]")
        write("team/.jobs-lint.yaml", "ignore: [pod]")
        write("team/job.yaml", FAULTY)
        os.chdir("team")
        assert found() == []

    def test_silencing_a_more_specific_rule_does_not_hide_it(self, write, found):
        both = job(spec="nprocPerNode: '1'\nelasticPolicy: {minReplicas: 1, maxReplicas: 1, nProcPerNode: 1}")
        write("job.yaml", "# jobs-lint: ignore-file[conflicting-fields]\n" + both)
        assert found() == []
        write(".jobs-lint.yaml", "enforce: [deprecated-field]")
        assert found() == [("deprecated-field", "warning")]
        write("job.yaml", both)
        write(".jobs-lint.yaml", "enforce: [deprecated-field, conflicting-fields]")
        assert found() == [("conflicting-fields", "error")]


class TestReasons:
    BARE = ("unexplained-suppression", "error")

    @pytest.mark.parametrize(
        ("text", "is_reported"),
        [
            (SILENCED, True),
            (SILENCED.replace("]", ", pod] -"), True),
            (SILENCED.replace("]", "] a webhook respells it"), False),
            ("# jobs-lint: ignore-file[all]\n" + FAULTY, True),
            (FAULTY.replace("resnet", "a\n  annotations: {jobs-lint/ignore: pod}"), True),
            (FAULTY.replace("resnet", "a\n  annotations: {jobs-lint/ignore: pod, jobs-lint/ignore-reason: b}"), False),
        ],
    )
    def test_suppression_needs_one(self, write, found, text, is_reported):
        write("job.yaml", text)
        assert found() == []
        write(".jobs-lint.yaml", "require-reasons: true")
        assert found() == [self.BARE] * is_reported

    def test_comment_in_a_mounted_script_is_reported_once(self, write, found):
        write(".jobs-lint.yaml", "require-reasons: true\nenforce: [unexplained-suppression]")
        write("team/.jobs-lint.yaml", "require-reasons: false")
        script = "torchrun --nproc-per-node=0 fit.py  # jobs-lint: ignore[launch]"
        write(
            "team/run.yaml",
            f"apiVersion: v1\nkind: ConfigMap\nmetadata: {{name: run}}\ndata:\n  a.sh: |\n    {script}\n",
        )
        container = "command: [sh, /run/a.sh]\nvolumeMounts: [{name: run, mountPath: /run}]"
        for name in ("a", "b"):
            write(f"team/{name}.yaml", job(container, pod="volumes: [{name: run, configMap: {name: run}}]", name=name))
        assert found() == [self.BARE]

    def test_reports_say_what_was_suppressed(self, write, report, run):
        write("job.yaml", SILENCED.replace("]", "]: a webhook respells it"))
        entry = {"path": "job.yaml", "line": 14, "column": 32, "rule": RULE, "reason": "a webhook respells it"}
        assert (report()["suppressed"], run().out.splitlines()[-1]) == ([entry], "1 suppressed.")
