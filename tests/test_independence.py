"""Unknown is as small as it can be: what is unrelated to a finding never removes it."""

import json
import re
from pathlib import Path

from hypothesis import given, settings
from hypothesis import strategies as st

from jobs_lint import lint_paths

HEAD = """\
apiVersion: kubeflow.org/v1
kind: PyTorchJob
metadata:
  name: fit
  labels:
    team: vision
spec:
  runPolicy:
    ttlSecondsAfterFinished: 60
  pytorchReplicaSpecs:
    Worker:
      replicas: 1
      template:
        spec:
          priorityClassName: batch
          containers:
            - workingDir: /work
"""
# Each fault is a line of the container, by the rule that reports it.
FAULTS = {
    "missing-default-container": "name: main",
    "invalid-pod-value": "imagePullPolicy: always",
    "wrong-type": "env: [{name: EPOCHS, value: 3}]",
    "invalid-value": "resources: {limits: {memory: 16GB}}",
    "undefined-volume": "volumeMounts: [{name: data, mountPath: /data}]",
    "unknown-field": "colour: blue",
    "invalid-port": "ports: [{containerPort: 70000}]",
    "missing-image": "",
}
SOUND = {"missing-default-container": "name: pytorch", "missing-image": "image: example.com/fit:1"}
POD = ("spec", "pytorchReplicaSpecs", "Worker", "template", "spec")
UNRELATED_FIELDS = [
    ("metadata", "labels", "team"),
    ("spec", "runPolicy", "ttlSecondsAfterFinished"),
    (*POD, "priorityClassName"),
    (*POD, "containers", "0", "workingDir"),
]
NEW_FIELDS = [("metadata", "annotations", "note"), ("spec", "runPolicy", "suspend"), (*POD, "nodeSelector", "zone")]
# Words that a patch may hold in a value or a comment without being about those fields.
WORDS = st.sampled_from(["memory", "image", "name", "volumes", "env", "colour", "containerPort", "metadata.name"])
PLACEHOLDERS = ["${VALUE}", "$VALUE", "{{ .Values.x }}", "{{ x | default(1) }}", "<fill-me>", "%value%", "__VALUE__"]

faults = st.sets(st.sampled_from(sorted(FAULTS)), min_size=1)
quick = settings(max_examples=60)


def manifest(rules):
    lines = [FAULTS[rule] if rule in rules else SOUND.get(rule, "") for rule in FAULTS]
    return HEAD + "".join(f"              {line}\n" for line in lines if line)


def findings(text, overlay=None):
    Path("job.yaml").write_text(text)
    Path("kustomization.yaml").write_text(json.dumps({"resources": ["job.yaml"], **overlay} if overlay else {}))
    result = lint_paths("job.yaml")
    assert result.skipped == []
    return {(finding.line, finding.rule) for finding in result.findings}


def all_findings(rules):
    found = findings(manifest(rules))
    assert {rule for _, rule in found} == rules
    return found


@st.composite
def patches(draw):
    path, word = draw(st.sampled_from(UNRELATED_FIELDS + NEW_FIELDS)), draw(WORDS)
    # A merge patch would replace the whole list of containers.
    if "containers" in path or draw(st.booleans()):
        operation = draw(st.sampled_from(["add", "replace", "remove"]))
        body = f"- op: {operation}  # {word}\n  path: /{'/'.join(path)}\n  value: {word}\n"
    else:
        body = "".join(f"{'  ' * depth}{key}:  # {word}\n" for depth, key in enumerate(path)) + f"{'  ' * 9}{word}\n"
    return {"target": {"kind": "PyTorchJob"}, "patch": body}


@quick
@given(faults, st.lists(patches(), min_size=1, max_size=3), st.sampled_from(["namespace", "namePrefix", "nameSuffix"]))
def test_unrelated_patch_removes_no_finding(rules, listed, setting):
    expected = all_findings(rules)
    assert findings(manifest(rules), {"patches": listed, setting: "prod"}) == expected


@quick
@given(faults, st.dictionaries(st.sampled_from(UNRELATED_FIELDS), st.sampled_from(PLACEHOLDERS), min_size=1))
def test_unrelated_placeholder_removes_no_finding(rules, placeholders):
    expected, text = all_findings(rules), manifest(rules)
    for path, placeholder in placeholders.items():
        text = re.sub(rf"(?<={path[-1]}: ).*", placeholder, text)
    assert findings(text) == expected


@quick
@given(faults, st.sampled_from(sorted(FAULTS)), st.data())
def test_suppression_removes_no_other_rules_finding(rules, suppressed, data):
    expected, lines = all_findings(rules), manifest(rules).splitlines()
    index = data.draw(st.integers(0, len(lines) - 1))
    lines[index] += f"  # jobs-lint: {data.draw(st.sampled_from(['ignore', 'ignore-file']))}[{suppressed}]"
    assert findings("\n".join(lines)) >= {(line, rule) for line, rule in expected if rule != suppressed}
