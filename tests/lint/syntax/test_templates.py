import pytest
from hypothesis import given
from hypothesis import strategies as st

from jobs_lint.syntax.masking import mask
from tests.support import BAD_JOB, check, found, job

PLACEHOLDERS = [
    *("{{ .Values.x }}", '{{ .Values.x | default "a: b" }}', '"{{ x }}"', "{{workflow.name}}", "{{ x }}-{{ y }}"),
    *("$X", "${X}", "${X:-1}", "${trialParameters.x}", "$(x)", "<fill-me>", "%x%", "{x}", "__X__", "@XY@", "..."),
    '{{ if .a }}"1"{{ else }}"2"{{ end }}',
]


@pytest.mark.parametrize("placeholder", PLACEHOLDERS)
def test_placeholder_is_unknown_and_the_rest_is_checked(placeholder):
    text = job(f"imagePullPolicy: always\nresources: {placeholder}\nstdin: {placeholder}", name=placeholder)
    result = check(text.replace("replicas: 1", f"replicas: {placeholder}"))
    assert [(one.line, one.column, one.rule) for one in result.findings] == [(14, 32, "invalid-pod-value")]
    assert result.checked[0].templated


@pytest.mark.parametrize(
    "lines",
    [
        "{{- toYaml .Values.volumes | nindent 10 }}",
        "volumes:\n  {{- include 'volumes' . | nindent 12 }}",
        "volumes: {{- toYaml .Values.volumes | nindent 12 }}\n  - {name: other}",
        "volumes:\n{% include 'volumes.yaml' %}",
        "volumes:\n  - {name: other}\n  ${MORE_VOLUMES}",
        "volumes:\n  {{- range .Values.volumes }}\n  - name: {{ .name }}\n  {{- end }}",
        "{{ if .a }}\nvolumes: [{name: data}]\n{{ else }}\nvolumes: []\n{{ end }}",
        "volumes:\n{{ if .a }}\n- name: data\n{{ end }}\n{{ if .b }}\n  - name: data\n{{ end }}",
    ],
)
def test_nothing_is_missing_where_a_template_may_add_it(lines):
    result = check(job("volumeMounts: [{name: data, mountPath: /data}]", pod=lines))
    assert (result.findings, len(result.checked)) == ([], 1)


def test_lines_printed_further_in_do_not_open_the_outer_mapping():
    text = job("volumeMounts: [{name: data, mountPath: /d}]\nenv:\n  {{- toYaml .Values.env | nindent 16 }}")
    assert found(text) == [(14, "undefined-volume")]


def test_both_branches_are_checked_for_typos():
    lines = "{{ if .a }}\nresources: {limit: {}}\n{{ else }}\nresources: {request: {}}\n{{ end }}"
    assert found(job(lines)) == [(15, "unknown-field"), (17, "unknown-field")]


def test_duplicate_within_one_branch_counts():
    assert found(job("{{ if .a }}\ntty: true\ntty: false\n{{ end }}")) == [(16, "duplicate-key")]


def test_template_that_chooses_its_kind_is_read_as_ours():
    head = "{{ if .x }}\napiVersion: example.com/v1\nkind: Other\n{{ else }}\n"
    text = job(spec="{{ if .x }}\nother: 1\n{{ else }}\nruPolicy: {}\n{{ end }}\n{{ if .y }}\nmore: 1\n{{ end }}")
    assert found(head + text.replace("metadata:", "{{ end }}\nmetadata:")) == [(22, "unknown-field")]


def test_shell_and_kubernetes_variables_leave_a_file_fully_checked():
    text = job('command: [sh, -c, "run ${HOME} $(A)"]\nenv: [{name: B, value: $(A)/b}]')
    assert not check(text).checked[0].templated


def test_shell_variable_does_not_excuse_broken_yaml():
    assert found(job('command: [sh, -c, "run ${HOME}"]\n tty: true')) == [(15, "invalid-yaml")]


def test_opaque_template_is_skipped_with_a_reason():
    result = check(job(name="{{ .x }}") + '  {{ .a }} "{{ .b }}: [\n')
    assert result.findings == []
    assert "not YAML until it is rendered" in result.skipped[0].reason


def test_helm_source_is_named():
    (finding,) = check(f"---\n# Source: chart/templates/job.yaml\n{BAD_JOB}").findings
    assert finding.message.endswith("(from chart/templates/job.yaml)")


@pytest.mark.parametrize("name", ["a.yaml-template", "a.yaml.template", "a.tpl", "a.yaml.j2", "a.yml", "A.YAML"])
def test_walk_finds_templates(name, write, run):
    write(name, BAD_JOB)
    assert run().code == 1


TAGS = ["{{ x }}", "{{- if a -}}", "{{ else }}", "{{ end }}", "{% set a %}", "{# c #}", "${A}", "{{/* }} */}}", "%a%"]


@given(st.lists(st.sampled_from([*TAGS, "{{", "}}", "Q", ": ", "\n", "\r\n", " ", '"', "é"])).map("".join))
def test_masking_moves_nothing(text):
    masked = mask(text, 0, []).text
    assert len(masked) == len(text)
    assert all(text[offset] == "Q" for offset, letter in enumerate(masked) if letter == "Q")
    if "{" not in text and "%" not in text:
        assert masked.split() == text.split()


@pytest.mark.parametrize(
    "text",
    [
        job("ports:\n{{ if .a }}\n  - name: a\n{{ else }}\n  - name: b\n{{ end }}\n    containerPort: 80"),
        job().replace("image: example.com/train:1.0", '    {{- include "rest" . | nindent 14 }}'),
        job().replace("image: example.com/train:1.0", "    ${REST}"),
        '{{- define "labels" }}\napp: resnet\n{{- end }}\n' + job(),
        job().replace("        spec:\n", '        {{- template "spec" . }}\n'),
        "{% set labels %}\napp: resnet\n{% endset %}\n" + job(),
        job("# {{ if .a }}\ntty: true\n# {{ else }}\ntty: false\n# {{ end }}"),
        "{{/*\nUsage:\n---\nkind: a\n*/}}\n---\n" + job(),
        job("args:  # jobs-lint: ignore[wrong-type]\n{{ if .a }}\n  - 1\n{{ end }}"),
    ],
)
def test_valid_template_is_clean(text):
    result = check(text)
    assert (result.findings, len(result.checked)) == ([], 1)
