"""A sign of a template or a patch counts where it is one, and hides no more than it can change."""

import pytest

from tests.support import BAD_JOB, check, found, job, service

BATCH_JOB = """apiVersion: batch/v1
kind: Job
metadata:
  name: resize
spec:
  template:
    spec:
      restartPolicy: never
      containers:
        - name: main
          image: example.com/resize:1.0
"""
WITHOUT_IMAGE = job().replace("              image: example.com/train:1.0\n", "")


@pytest.mark.parametrize(
    ("lines", "line"),
    [
        ("command: [run, ${RANK}]\n args: [a]", 15),
        ("workingDir: {{ .dir }}\n args: [a]", 15),
        ("command: [run, '{{workflow.uid}}' --fast]", 14),
        ('command:\n  - "inspect --format "{{.Id}}" a"', 15),
        ("workingDir: {{ .dir }}\nargs:\n  - a\n - b", 17),
        ("{{ if .a }}\nenv:\n  - name: A\n   value: b\n{{ end }}", 17),
        ("{{- include 'more' . | nindent 14 }}\nstdin: true\nworkingDir: a: b", 16),
        ('workingDir: {dir}-a\nargs: ["\\d"]', 15),
        ("workingDir: {{ .dir }}\nargs: *nowhere", 15),
    ],
)
@pytest.mark.parametrize("path", ["job.yaml", "job.yaml.j2"])
def test_syntax_error_that_no_rendering_mends(lines, line, path):
    assert found(job(lines), path=path) == [(line, "invalid-yaml")]


@pytest.mark.parametrize(
    "lines",
    [
        "resources: {{ toYaml .a | indent 2 }}\n  limits: {}",
        "env:\n  - {{ .first }}\n    value: a",
        'args: [{{ range .a }}"a",{{ end }}\n  "b" {{ .more }}]',
        'args: ["\\{{ .letter }}"]',
        "workingDir:{{ .padded }}\ntty: true",
        "<<: {{ .shared }}",
        "args: *{{ .anchor }}",
        "{{ include 'anchors' . }}\nargs: *printed",
        "workingDir: <%= dir %>\n<% if a %>\ntty: true\n<% end %>",
        "{{ if .a }}\nworkingDir: a\n{{ else }}\n  - b\n  - c: d\n{{ end }}",
    ],
)
def test_syntax_error_that_rendering_may_mend(lines):
    result = check(job(lines))
    assert result.findings == []
    assert result.checked or result.skipped


def test_template_of_a_script_is_no_broken_yaml():
    result = check(f"cat <<END | kubectl apply -f -\n{job(name='{{ name }}')}END\n", path="submit.sh.j2")
    assert (result.findings, len(result.skipped)) == ([], 1)


@pytest.mark.parametrize("name", ["{run}-", "{run}-{step}", "{a}-${lower({a = 1}.a)}"])
def test_placeholder_that_breaks_the_syntax(name):
    assert found(BAD_JOB.replace("name: resnet", f"generateName: {name}")) == [(14, "invalid-pod-value")]


def test_terraform_directives():
    assert found(job("%{ if a ~}\ntty: true\n%{ else ~}\ntty: 1\n%{ endif ~}")) == [(17, "wrong-type")]


@pytest.mark.parametrize(
    "line",
    [
        'args: ["echo #@ me"]',
        "args:\n                - |\n                  #@ a",
        "tty: true  # ask #@ me",
        "tty: true  ##@ Section",
        "tty: true  # no $patch: delete",
        "args: ['{$patch: delete}']",
    ],
)
def test_mark_in_a_string_or_a_comment_is_none(line):
    assert [rule for _, rule in found(f"{WITHOUT_IMAGE}              {line}\n")] == ["missing-image"]


@pytest.mark.parametrize(
    "line",
    [
        "image: #@ data.values.image",
        "#@overlay/match missing_ok=True",
        "$patch: merge",
        '"$patch" : merge',
        "#@ if a:\n              tty: true\n              #@ else:\n              tty: false\n              #@ end",
    ],
)
def test_true_mark_leaves_nothing_missing(line):
    result = check(f"{WITHOUT_IMAGE}              {line}\n")
    assert (result.findings, len(result.checked)) == ([], 1)


@pytest.mark.parametrize(
    "text",
    [
        job(name="JOB_NAME_PLACEHOLDER"),
        job(name="train-RUN_ID"),
        job(name="a\n  namespace: NAMESPACE"),
        job(pod="serviceAccountName: V_KSA"),
        job(pod="priorityClassName: TEAM_PRIORITY"),
        job(pod="volumes: [{name: VOLUME_NAME, persistentVolumeClaim: {claimName: MY_CLAIM}}]"),
        job(name="V_JOB", pod="volumes: [{name: V_JOB, emptyDir: {}}]"),
        job("env: [{name: A, valueFrom: {secretKeyRef: {name: HF_SECRET, key: a}}}]"),
        job("resources: {limits: {memory: MEMORY_LIMIT}}"),
        job("imagePullPolicy: PULL_POLICY"),
        job().replace("replicas: 1", "replicas: NUM_WORKERS"),
        job().replace("example.com/train", "example.com/PROJECT_ID/train"),
    ],
)
def test_capitals_where_none_are_legal_are_a_blank(text):
    result = check(text)
    assert (result.findings, result.checked[0].templated) == ([], True)


@pytest.mark.parametrize(
    "text",
    [
        *(job(name=name) for name in ("ResNet", "RESNET", "RESNET_50", "My_Job", "my_job", "Train-RUN_ID")),
        job(pod="volumes: [{name: SHARED_MEMORY, emptyDir: {}}]"),
        job("ports: [{name: HTTP_METRICS, containerPort: 80}]"),
        job("imagePullPolicy: IF_NOT_PRESENT"),
        job("resources: {limits: {memory: 16GB}}"),
    ],
)
def test_capitals_that_are_a_slip(text):
    assert [one.severity for one in check(text).findings] == ["error"]


def test_capitals_where_they_are_legal_are_no_blank():
    text = job("env: [{name: JOB_NAME, value: MY_JOB}]", name="a\n  labels: {namespace: MY_TEAM}")
    assert not check(text.replace(":1.0", ":GPU_BUILD")).checked[0].templated


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("", ""),
        ('{{- define "labels" -}}\napp: a\n{{- end }}\n', '{{- define "name" }}{{ .a }}{{ end }}\n'),
        ('{{- define "service" -}}\n' + service(app="a") + "{{- end }}\n", service(app="b")),
    ],
)
@pytest.mark.parametrize("tags", [('{{- define "job" -}}', "{{- end -}}"), ("{% macro job() %}", "{% endmacro %}")])
def test_job_in_a_named_template_is_checked(before, after, tags):
    text = f"{before}{tags[0]}\n{BATCH_JOB}{tags[1]}\n{after}"
    assert found(text) == [(before.count("\n") + 9, "invalid-value")]


def test_job_whose_api_version_is_printed_is_checked():
    assert found(BATCH_JOB.replace("batch/v1", '{{ include "version" . }}')) == [(8, "invalid-value")]


@pytest.mark.parametrize(
    "text",
    [
        "apiVersion: {{ .version }}\nkind: Job\nspec: {{ toYaml .spec | nindent 2 }}\n",
        "apiVersion: {{ .version }}\nkind: Job\nspec:\n  steps: []\n",
        BATCH_JOB.replace("kind: Job", "kind: {{ .kind }}"),
        job().replace("apiVersion: kubeflow.org/v1\nkind: PyTorchJob", '{{ include "header" . }}'),
        "{{ if .a }}\n" + BATCH_JOB + "{{ else }}\n" + service(app="a") + "{{ end }}\n",
    ],
)
def test_templated_job_is_never_unrelated(text):
    result = check(text)
    assert (result.findings, len(result.skipped)) == ([], 1)
