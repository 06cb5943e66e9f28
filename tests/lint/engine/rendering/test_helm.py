import json
import os
import shutil
from pathlib import Path

import pytest

from jobs_lint.workspace.renders import programs
from jobs_lint_rules import all_rules
from tests.lint.engine.rendering.charts import DEFAULTS, RUN, TEMPLATE, write_chart
from tests.support import FIXTURES, Fixture, commit

EXAMPLES = [path for rule in all_rules() if rule.group == "render" for path in sorted(FIXTURES.glob(f"{rule.name}/*"))]
FEWER_GPUS = "resources: {limits: {nvidia.com/gpu: 1}}\n"


def rendered(report):
    return sorted(entry["render"] for entry in report["checked"] if entry["render"])


def test_sound_chart_is_clean_and_each_values_file_is_one_render(report):
    write_chart()
    found = report()
    assert (found["findings"], found["skipped"], len(found["checked"])) == ([], [], 3)
    assert rendered(found) == ["fit with its defaults", "fit with runs/a.yaml", "fit with runs/b.yaml"]


@pytest.mark.parametrize(
    ("changes", "finding"),
    [
        ({"run": "resources: {limits: {memory: 8GB}}"}, ("invalid-value", RUN, "8GB")),
        ({"run": "resources: {limts: {cpu: 1}}"}, ("unknown-field", RUN, "limts")),
        ({"run": FEWER_GPUS}, ("processes-exceed-gpus", RUN, "1")),
        ({"run": "nodes: -3"}, ("invalid-value", RUN, "-3")),
        ({"run": "memory: {shared: false}"}, ("missing-shared-memory", RUN, "false")),
        ({"name": "name: a_b"}, ("invalid-metadata", RUN, "a_b")),
        ({"name": "name: a_b", "defaults": ("name: fit", "name: ''")}, ("invalid-metadata", RUN, "a_b")),
        (
            {"run": "script: |\n  echo start\n  torchrun --nproc-per-node=2 train.py\n  echo end\n"},
            ("hidden-failure", RUN, "echo"),
        ),
        ({"defaults": ("8Gi", "8GB")}, ("invalid-value", DEFAULTS, "8GB")),
        ({"defaults": ("limits:", "limts:")}, ("unknown-field", DEFAULTS, "limts")),
        ({"helper": ("value: fast", "value: true")}, ("wrong-type", "fit/templates/_pod.tpl", "true")),
        (
            {"template": ("-job", "_job")},
            ("invalid-metadata", TEMPLATE, 'name: {{ required "give a name" .Values.name }}_job'),
        ),
        ({"template": ("/dev/shm", "/shm")}, ("missing-shared-memory", DEFAULTS, "nvidia.com/gpu")),
        ({"run": "fast: true"}, ("unknown-field", TEMPLATE, "{{ print `host` `Netwrok` }}: true")),
    ],
)
def test_finding_lands_once_where_its_author_must_edit(marked, changes, finding):
    write_chart(**changes)
    assert marked() == [finding]


def test_word_of_a_script_is_found_on_its_own_line(report):
    write_chart(run="script: |\n  echo start\n  torchrun --nproc-per-node=2 train.py\n  echo end\n")
    assert [finding["line"] for finding in report()["findings"]] == [5]


def test_script_that_a_template_reads_from_a_file(marked, write):
    write_chart(template=(".Values.script", '.Files.Get "run.sh"'))
    write("fit/run.sh", "set -e\ntorchrun --nproc-per-node=4 train.py\n")
    assert marked() == [("processes-exceed-gpus", "fit/run.sh", "--nproc-per-node=4")]


def test_equal_lines_are_told_apart_by_their_neighbours(report):
    write_chart(template=("imagePullPolicy: Always", "imagePullPolicy: {{ lower `Always` }}"))
    assert [finding["line"] for finding in report()["findings"]] == [14, 22]


def test_value_that_only_stands_beside_a_fault_is_not_blamed(report):
    script = "torchrun train.py --tag {{ .Values.image.tag }}\n                  --epochs 3"
    write_chart(template=("{{- .Values.script | nindent 18 }}", script), run="image: {tag: v2}")
    assert [(one["path"], one["line"]) for one in report("--select", "command")["findings"]] == [(TEMPLATE, 27)]


def test_fault_of_a_whole_block_lands_on_its_key_in_the_values(marked):
    template = ("idle:1\n", "idle:1\n              command: {{- toYaml .Values.command | nindent 16 }}\n")
    write_chart(template=template, defaults=("name: fit", "name: fit\ncommand: [a]"), run="command: {a: b}")
    assert marked() == [("wrong-type", RUN, "command")]


def test_fault_of_a_whole_string_lands_on_its_first_line(marked):
    write_chart(run="resources:\n  limits:\n    memory: |\n      8Gi\n      or more\n")
    assert marked() == [("invalid-value", RUN, "8Gi")]


def test_last_value_of_a_word_is_blamed(marked):
    write_chart(run="image: {name: example.com/mine, tag: latest}")
    assert marked("--select", "mutable-image-tag") == [("mutable-image-tag", RUN, "latest")]


def test_rendered_lines_are_shown_without_secrets(run, report):
    write_chart(run=FEWER_GPUS, defaults=("train.py", "train.py --password=hunter2hunter2"))
    (finding,) = report()["findings"]
    assert (finding["render"], finding["fix"]) == ("fit with runs/a.yaml", None)
    assert [line.split()[0] for line in finding["rendered"]] == ["torchrun", "nvidia.com/gpu:"]
    text = run("--render").out
    assert "= fit with runs/a.yaml renders as:" in text
    assert "hunter2" not in text + json.dumps(finding)


@pytest.mark.parametrize(
    "changes",
    [
        {"run": f"# jobs-lint: ignore[launch] on purpose\n{FEWER_GPUS}"},
        {"run": FEWER_GPUS, "template": ("    Worker:", "    Worker:  # jobs-lint: ignore[launch]")},
        {"run": FEWER_GPUS, "template": ("spec:\n  py", "  annotations: {jobs-lint/ignore: launch}\nspec:\n  py")},
    ],
)
def test_suppression_works_at_that_place_and_in_the_template(marked, changes):
    write_chart(**changes)
    assert marked() == []


def test_suppressions_are_listed_and_need_their_reasons(report, write):
    template = (
        "imagePullPolicy: Always\n    Worker",
        "tty: {{ 3 }}  # jobs-lint: ignore[schema] on purpose\n    Worker",
    )
    write_chart(run=f"# jobs-lint: ignore[launch]\n{FEWER_GPUS}", template=template)
    write(".jobs-lint.yaml", Path(".jobs-lint.yaml").read_text() + "require-reasons: true")
    found = report()
    assert [(one["rule"], one["path"]) for one in found["findings"]] == [("unexplained-suppression", RUN)]
    assert [(one["path"], one["line"], one["reason"]) for one in found["suppressed"]] == [
        (TEMPLATE, 14, "on purpose"),
        (RUN, 3, ""),
    ]


def test_override_for_a_values_file_holds_for_its_render(marked, write):
    write_chart(run=FEWER_GPUS)
    config = Path(".jobs-lint.yaml").read_text()
    write(".jobs-lint.yaml", config + "overrides: [{paths: [runs/a.yaml], ignore: [launch]}]")
    assert marked() == []


def test_baseline_keeps_rendered_findings_through_a_run_that_does_not_render(run, report):
    write_chart(run=FEWER_GPUS)
    run("--render", "--write-baseline", "old.json")
    assert run("--baseline", "old.json").err == ""
    run("--write-baseline", "old.json")
    assert report("--baseline", "old.json")["findings"] == []
    write_chart()
    assert "stale baseline entry: runs/a.yaml" in run("--render", "--baseline", "old.json").err


def test_since_blames_a_values_file(marked, write):
    write_chart(run=FEWER_GPUS)
    commit()
    assert marked("--since", "HEAD") == []
    write("runs/b.yaml", f"name: b\n{FEWER_GPUS}")
    assert marked("--since", "HEAD") == [("processes-exceed-gpus", "runs/b.yaml", "1")]


@pytest.mark.parametrize(("given", "count"), [(RUN, 1), ("runs", 2), (TEMPLATE, 3), (DEFAULTS, 3), ("other.yaml", 0)])
def test_only_the_renders_of_the_given_files_run(report, write, given, count):
    write_chart()
    write("other.yaml", "a: b")
    assert len(rendered(report(given))) == count


def test_release_and_namespace(report, write):
    write_chart(template=('{{ required "give a name" .Values.name }}', "{{ .Release.Name }}"))
    write(".jobs-lint.yaml", "render: [{chart: fit, release: nightly, namespace: lab}]\npolicies: [policies.yaml]")
    schema = "{properties: {metadata: {required: [namespace], properties: {namespace: {const: lab}}}}}"
    write("policies.yaml", f"policies: [{{name: in-lab, message: not in lab, schema: {schema}}}]")
    found = report("fit/Chart.yaml")
    assert ([entry["name"] for entry in found["checked"]], found["findings"]) == (["nightly-job"], [])


class TestChartThatNeedsValues:
    def test_it_is_checked_unrendered(self, report, reasons):
        write_chart(defaults=("name: fit", "name:"))
        os.remove(".jobs-lint.yaml")
        assert [entry["templated"] for entry in report("--select", "pod")["checked"]] == [True]
        assert reasons().startswith("fit/Chart.yaml: checked unrendered, since helm cannot render fit")
        assert reasons().endswith("give a name")

    def test_nothing_is_said_where_it_is_given_some(self, reasons):
        write_chart(defaults=("name: fit", "name:"))
        assert reasons() == ""

    @pytest.mark.parametrize("default", ["volume: null\n", "volume: ''\n", ""])
    def test_blank_default_is_no_fault_until_a_run_leaves_it_blank(self, marked, reasons, default):
        mount = (
            "volumeMounts: [{name: shm, mountPath: /dev/shm}]",
            'volumeMounts:\n                - mountPath: /dev/shm\n                  name: "{{ .Values.volume }}"',
        )
        write_chart(template=mount, defaults=("name: fit\n", f"name: fit\n{default}"), run="volume: shm")
        assert [path for _, path, _ in marked("--ignore", "schema")] == [DEFAULTS if default else TEMPLATE]
        os.remove(".jobs-lint.yaml")
        assert marked("--ignore", "schema") == []
        assert "its defaults leave values blank" in reasons()


@pytest.mark.parametrize("path", EXAMPLES, ids=lambda path: str(Fixture(path)))
def test_examples(report, write, pin, path):
    fixture = Fixture(path)
    shutil.copytree(FIXTURES / "chart", "fit")
    write(".jobs-lint.yaml", "render: [{chart: fit, values: [run.yaml]}]")
    write("run.yaml", fixture.text)
    findings = report()["findings"]
    assert [(one["line"], one["severity"], one["rule"]) for one in findings] == fixture.expected
    if findings:
        pin(fixture.rule, "".join(f"{one['column']}: {one['message']}\n  help: {one['help']}\n" for one in findings))


@pytest.mark.parametrize(
    ("values", "key"),
    [
        ("Nodes: 3", "Nodes"),
        ("image: {tags: v2}", "tags"),
        ("memory: {sha_red: true}", "sha_red"),
        ("comment: for the reader", None),
        ("resources: {limits: {nvidia.com/gpu: 2}, limit: null}", None),
    ],
)
def test_unread_key_is_reported_only_beside_one_that_is_read(marked, values, key):
    write_chart(run=values)
    assert marked("--select", "render") == ([("misspelt-values-key", RUN, key)] if key else [])


def test_key_that_is_printed_with_its_parent_is_read(marked):
    write_chart(
        template=("{{ .Values.image.tag }}", "{{ .Values.image.tag }}  # {{ toJson .Values.image }}"),
        run="image: {tags: a}",
    )
    assert marked("--select", "render") == []


@pytest.mark.parametrize(("printed", "is_reported"), [(".Values.steps", True), (".Values.steps | int64", False)])
def test_large_number_counts_only_where_it_is_respelt(marked, printed, is_reported):
    helper = ("value: fast", f'value: "{{{{ {printed} }}}} 3e+06"')
    write_chart(helper=helper, run="steps: 3000000\nunused: 3000000")
    assert marked("--select", "render") == [("number-becomes-exponent", RUN, "3000000")] * is_reported


class TestStrangersChart:
    def test_nothing_in_the_tree_turns_rendering_on(self, run, monkeypatch):
        write_chart(run=FEWER_GPUS)
        monkeypatch.setattr(programs, "run", None)
        assert run("--select", "launch").code == 0

    def test_missing_program_matters_only_with_a_job_to_render(self, run, monkeypatch, git):
        write_chart()
        monkeypatch.setattr(shutil, "which", lambda name: None)
        code, out, errors = run("--render")
        assert (code, out, errors.count("\n"), "--render needs `helm`" in errors) == (2, "", 1, True)
        Path(TEMPLATE).write_text("apiVersion: v1\nkind: Service\n")
        assert run("--render").code == 0

    def test_missing_dependency(self, reasons, write):
        write_chart()
        dependency = "dependencies: [{name: common, version: 1.0.0, repository: 'file://../common'}]"
        write("fit/Chart.yaml", Path("fit/Chart.yaml").read_text() + dependency)
        assert "not rendered: its dependencies are not in `charts/`" in reasons(RUN)

    def test_remote_schema(self, reasons, write):
        write_chart()
        write("fit/values.schema.json", '{"$ref": "https://schemas.invalid/values.json"}')
        assert reasons(RUN) == "runs/a.yaml: not rendered: fit/values.schema.json refers to a schema elsewhere"

    def test_link_out_of_the_repository(self, reasons, tmp_path_factory):
        write_chart()
        os.symlink(tmp_path_factory.mktemp("outside"), "fit/files")
        assert "fit/files is a link that leaves the repository" in reasons(RUN)

    @pytest.mark.parametrize(
        ("limit", "loop", "reason"),
        [
            (("MOST_BYTES", 2**20), "{{ range until 200000 }}# padding\n{{ end }}", "larger than 1 MiB"),
            (
                ("MOST_SECONDS", 0.5),
                "{{ range until 99999 }}{{ range until 99999 }}{{ end }}{{ end }}",
                "than 0.5 seconds",
            ),
        ],
    )
    def test_limits(self, report, monkeypatch, limit, loop, reason):
        write_chart(template=("spec:\n  py", f"{loop}\nspec:\n  py"))
        monkeypatch.setattr(programs, *limit)
        assert [reason in finding["message"] for finding in report(RUN)["findings"]] == [True]

    def test_subchart_and_library_are_rendered_only_within_their_parent(self, report, write):
        write_chart()
        write("top/Chart.yaml", "apiVersion: v2\nname: top\nversion: 1.0.0\n")
        shutil.copytree("fit", "top/charts/fit")
        write("fit/Chart.yaml", Path("fit/Chart.yaml").read_text() + "type: library")
        os.remove(".jobs-lint.yaml")
        assert rendered(report()) == ["top with its defaults"]

    @pytest.mark.parametrize("more", ["", "dependencies: [{name: other-name, version: 1.0.0, alias: run}]"])
    def test_finding_in_a_subchart_lands_in_its_template(self, marked, write, more):
        write_chart(template=("idle:1\n              imagePullPolicy: Always", "idle:1\n              tty: {{ 3 }}"))
        write("top/Chart.yaml", f"apiVersion: v2\nname: top\nversion: 1.0.0\n{more}")
        os.renames("fit", "top/charts/fit")
        os.remove(".jobs-lint.yaml")
        assert marked("--select", "wrong-type") == [("wrong-type", f"top/charts/{TEMPLATE}", "3")]


@pytest.mark.parametrize(
    ("entry", "complaint"),
    [
        ("{values: [a.yaml]}", "give either `chart` or `kustomization`"),
        ("{chart: runs}", "`runs` has no Chart.yaml"),
        ("{chart: fit, values: [gone.yaml]}", "there is no file `gone.yaml`"),
        ("{chart: fit, values: [../outside.yaml]}", "leads out of the repository"),
        ("{kustomization: fit}", "`fit` is no folder with a kustomization"),
        ("{kustomization: fit, release: a}", "`release` is only for a chart"),
    ],
)
def test_mistake_in_the_config(run, write, git, entry, complaint):
    write_chart()
    write("../outside.yaml", "")
    write(".jobs-lint.yaml", f"render: [{entry}]")
    code, _, errors = run("--render")
    assert (code, complaint in errors) == (2, True)
