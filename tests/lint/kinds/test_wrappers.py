import textwrap

import pytest

from tests.support import BAD_JOB, check

NAMELESS = BAD_JOB.replace("metadata:\n  name: resnet\n", "")
ARGO = "spec:\n  templates:\n    - resource:\n        manifest: |\n"
WRAPPERS = {
    "List": ("v1", "items:\n  -\n", 4, BAD_JOB),
    "Trial": ("kubeflow.org/v1beta1", "spec:\n  runSpec:\n", 4, NAMELESS),
    "AppWrapper": ("workload.codeflare.dev/v1beta2", "spec:\n  components:\n    - template:\n", 8, BAD_JOB),
    "Workflow": ("argoproj.io/v1alpha1", ARGO, 10, BAD_JOB.replace("resnet", "{{workflow.name}}")),
    "ConfigMap": ("v1", "data:\n  job.yaml: |-\n", 4, f"a: 1\n---\n{NAMELESS}"),
}


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize("kind", WRAPPERS)
def test_finding_has_its_position_in_the_outer_file(kind, newline):
    version, head, indent, inner = WRAPPERS[kind]
    text = f"apiVersion: {version}\nkind: {kind}\n{head}{textwrap.indent(inner, ' ' * indent)}"
    (finding,) = check(text.replace("\n", newline)).findings
    assert text.split("\n")[finding.line - 1][finding.column - 1 :] == "always"
    assert finding.field == "spec.pytorchReplicaSpecs.Worker.template.spec.containers[0].imagePullPolicy"


def test_script_that_holds_a_manifest_is_listed_as_skipped():
    script = "a=1\nb: c\ncat <<END\napiVersion: kubeflow.org/v1\nkind: PyTorchJob\nEND\n"
    result = check("apiVersion: v1\nkind: ConfigMap\ndata:\n  run.sh: |\n" + textwrap.indent(script, "    "))
    assert (result.findings, result.skipped[0].reason.endswith("in a string that mentions a job")) == ([], True)


def test_manifest_in_a_quoted_string_is_listed_as_skipped():
    result = check('apiVersion: v1\nkind: ConfigMap\ndata:\n  a: "kind: PyTorchJob\\nspec: {}"\n')
    assert "not in a `|` string" in result.skipped[0].reason


@pytest.mark.parametrize(
    "text",
    [
        "jobs:\n  test: {runs-on: ubuntu-latest}\n",
        "jobs: [unclosed\n",
        "apiVersion: batch.example.com/v1alpha1\nkind: Job\nspec: {tasks: []}\n",
        "apiVersion: kubeflow.org/v1\nkind: Notebook\nspec: {template: {}}\n",
        "apiVersion: tekton.dev/v1\nkind: Pipeline\nspec: {tasks: []}\n",
        "apiVersion: autoscaling/v2\nkind: HorizontalPodAutoscaler\nspec:\n  scaleTargetRef: {kind: Job}\n",
        "- job\n- job\n",
    ],
)
def test_unrelated_yaml_is_in_no_list(text):
    result = check(text)
    assert (result.findings, result.checked, result.skipped, len(result.ignored)) == ([], [], [], 1)


def test_argo_step_that_deletes_a_job_needs_only_its_name():
    stub = textwrap.indent(BAD_JOB.partition("spec:")[0], " " * 10)
    text = f"apiVersion: argoproj.io/v1alpha1\nkind: Workflow\n{ARGO}{stub}        action: create\n"
    assert [len(check(one).findings) for one in (text, text.replace("create", "delete"))] == [1, 0]
