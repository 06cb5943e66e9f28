"""fixtures/compiled holds the output of kfp 2.18.2 for small pipelines of our own."""

import json
import re

import pytest

from tests.support import FIXTURES, check, found

COMPILED = sorted((FIXTURES / "compiled").glob("*.yaml"))
REFERENCE = r"(producerTask|producerSubtask|output\w+Key|componentInput\w+|executorLabel): \S+$|name: comp-\S+$"


@pytest.mark.parametrize("path", COMPILED, ids=lambda path: path.stem)
def test_is_clean_and_every_broken_reference_is_found_on_its_line(path):
    text = path.read_text()
    result = check(text)
    assert (result.findings, result.checked[0].templated) == ([], False)
    references = list(re.finditer(REFERENCE, text, re.MULTILINE))
    assert len(references) > 3
    for reference in references:
        broken = f"{text[: reference.end()]}-x{text[reference.end() :]}"
        assert found(broken) == [(text.count("\n", 0, reference.start()) + 1, "unknown-reference")]


def chain(length, *, closed):
    tasks = {
        f"t{n}": {"taskInfo": {"name": "t"}, "componentRef": {"name": "c"}, "dependentTasks": [f"t{(n + 1) % length}"]}
        for n in range(length)
    }
    if not closed:
        del tasks[f"t{length - 1}"]["dependentTasks"]
    return {
        "pipelineInfo": {"name": "chain"},
        "schemaVersion": "2.1.0",
        "root": {"dag": {"tasks": tasks}},
        "components": {"c": {"executorLabel": "e"}},
        "deploymentSpec": {"executors": {"e": {"container": {"image": "example.com/step:1"}}}},
    }


def test_long_chain_needs_no_recursion():
    assert found(json.dumps(chain(5000, closed=False))) == []


def test_long_cycle_is_one_finding_with_a_short_path():
    (finding,) = check(json.dumps(chain(5000, closed=True))).findings
    assert finding.message.endswith("t0 -> t1 -> t2 -> t3 -> … (4994 more) -> t4998 -> t4999 -> t0")


@pytest.mark.parametrize(
    "wrap",
    [
        lambda spec: {"pipelineSpec": spec, "runtimeConfig": {}},
        lambda spec: {
            "apiVersion": "pipelines.kubeflow.org/v2beta1",
            "kind": "PipelineVersion",
            "metadata": {"name": "v1"},
            "spec": {"pipelineSpec": spec},
        },
    ],
)
def test_wrapped_pipeline_is_checked(wrap):
    assert found(json.dumps(wrap(chain(2, closed=True)))) == [(1, "task-cycle")]


def test_generated_file_is_never_fixed():
    pipeline = chain(1, closed=False)
    pipeline["sdkVersion"] = 2
    assert [(finding.rule, finding.fix) for finding in check(json.dumps(pipeline)).findings] == [("wrong-type", None)]
