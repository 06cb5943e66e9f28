"""A chart to build cases from."""

from pathlib import Path

TEMPLATE, DEFAULTS, RUN = "fit/templates/job.yaml", "fit/values.yaml", "runs/a.yaml"
FILES = {
    ".jobs-lint.yaml": "render: [{chart: fit, values: [runs/*.yaml]}]\n",
    "fit/Chart.yaml": "apiVersion: v2\nname: other-name\nversion: 1.0.0\n",
    "fit/templates/_pod.tpl": """\
{{- define "environment" -}}
- name: MODE
  value: fast
{{- end }}
""",
    TEMPLATE: """\
apiVersion: kubeflow.org/v1
kind: PyTorchJob
metadata:
  name: {{ required "give a name" .Values.name }}-job
spec:
  pytorchReplicaSpecs:
    Master:
      replicas: 1
      template:
        spec:
          containers:
            - name: pytorch
              image: example.com/idle:1
              imagePullPolicy: Always
    Worker:
      replicas: {{ sub .Values.nodes 1 }}
      template:
        spec:
          containers:
            - name: pytorch
              image: {{ .Values.image.name }}:{{ .Values.image.tag }}
              imagePullPolicy: Always
              command:
                - bash
                - -c
                - |
                  {{- .Values.script | nindent 18 }}
              env:
                {{- include "environment" . | nindent 16 }}
              resources:
                {{- toYaml .Values.resources | nindent 16 }}
              {{- if .Values.memory.shared }}
              volumeMounts: [{name: shm, mountPath: /dev/shm}]
              {{- end }}
          volumes: [{name: shm, emptyDir: {medium: Memory}}]
          {{- if .Values.fast }}
          {{ print `host` `Netwrok` }}: true
          {{- end }}
""",
    DEFAULTS: """\
name: fit
nodes: 2
fast: false
image: {name: example.com/train, tag: v1}
memory: {shared: true}
script: |
  set -e
  torchrun --nproc-per-node=2 train.py
resources:
  limits: {nvidia.com/gpu: 2, memory: 8Gi}
""",
    RUN: "name: a\n",
    "runs/b.yaml": "name: b\nnodes: 3\n",
}


def write_chart(**changes):
    """`template`, `defaults` and `helper` are each a text and its replacement. `run` is added to a values file."""
    files = FILES | {RUN: changes.pop("name", "name: a\n") + changes.pop("run", "")}
    paths = {"template": TEMPLATE, "defaults": DEFAULTS, "helper": "fit/templates/_pod.tpl"}
    for name, (old, new) in changes.items():
        assert old in files[paths[name]]
        files[paths[name]] = files[paths[name]].replace(old, new)
    for name, text in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(text)
