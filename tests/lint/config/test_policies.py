import re

import pytest

from tests.support import ROOT, check, found, job

DOCUMENTED = re.search(
    r"```yaml\n(policies:\n  - name: queue-req.*?)```", (ROOT / "docs/policies.md").read_text(), re.DOTALL
)[1]
LABELLED = "resnet\n  labels: {kueue.x-k8s.io/queue-name: research}"


@pytest.fixture
def use(write):
    def use(policies):
        write("policies.yaml", policies)
        write(".jobs-lint.yaml", "policies: [policies.yaml]")

    return use


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (job(name=LABELLED), []),
        (job(), [(3, "queue-required")]),
        (job(name=LABELLED.replace("research", "mine")), [(5, "queue-required")]),
        (job(name=LABELLED, pod="volumes:\n  - name: a\n    hostPath: {path: /}"), [(17, "no-host-path")]),
        (job("resources:\n  limits: {nvidia.com/gpu: 1}", name=LABELLED), [(16, "gpu-needs-memory-limit")]),
        (job("resources:\n  limits: {nvidia.com/gpu: 1, memory: 1Gi}", name=LABELLED), []),
        (job(name=LABELLED.replace("research", '"{{ .queue }}"')), []),
        (job(name="resnet\n  labels:\n    a: b\n    {{- include 'labels' . | nindent 4 }}"), []),
    ],
)
def test_documented_policies(text, expected, use):
    use(DOCUMENTED)
    assert found(text) == expected


def test_policies_act_like_built_in_rules(use, write, run):
    use(DOCUMENTED)
    write("a.yaml", job())
    assert [run(*flags).code for flags in ((), ("--ignore", "custom"), ("--select", "queue-required"))] == [1, 0, 1]
    assert "kueue" in run("--explain", "queue-required").out
    assert "no-host-path" in run("--list-rules").out
    run("--write-baseline", "base.json")
    assert run("--baseline", "base.json").code == 0
    assert found(job().replace("metadata:", "metadata: # jobs-lint: ignore[queue-required]")) == []


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ("name: a, schema: {$ref: 'https://example.com/schema.json'}", "is refused"),
        ("name: a, schema: {$ref: '#/$defs/absent'}", "leads to no schema"),
        ("name: a, schema: {properties: {spec: {requierd: [a]}}}", "did you mean `required`?"),
        ("name: a, schema: {$ref: '#'}", "refers to itself"),
        ("name: a, schema: {type: strin}", "not a valid JSON Schema"),
        ("name: a, schema: {pattern: '('}", "not a valid JSON Schema"),
        ("name: idle-gpus, schema: {}", "already called"),
        ("name: a", "either a `schema` or an `expression`"),
        ("name: a, schema: {}, expression: 'true'", "either a `schema` or an `expression`"),
        ("name: a, expression: 'true', match: {each: pod}", "given the whole job"),
        ("name: a, schema: {}, match: {kinds: [PytorchJob]}", "did you mean `PyTorchJob`?"),
    ],
)
def test_mistake_is_named(fields, message, use, write, run):
    use(f"policies: [{{message: m, {fields}}}]")
    write("a.yaml", job())
    code, _, err = run()
    assert (code, message in err) == (2, True)


def test_condition_on_a_templated_value_decides_nothing(use):
    schema = "{if: {properties: {image: {pattern: approved}}}, else: {required: [securityContext]}}"
    use(f"policies: [{{name: a, message: m, match: {{each: container}}, schema: {schema}}}]")
    assert found(job()) == [(12, "a")]
    assert found(job().replace("example.com/train:1.0", "${IMAGE}")) == []


@pytest.mark.parametrize(
    ("schema", "expected"),
    [
        ("{required: [name, command, args]}", "`command` and `args`"),
        ("{dependentRequired: {image: [name, imagePullPolicy]}}", "`imagePullPolicy`"),
        ("{not: {required: [image]}}", "no `image`"),
        ("{properties: {name: {enum: [a, 1]}}}", "`a` or `1`"),
        ("{properties: {name: {const: main}}}", "`main`"),
        ("{properties: {name: {type: integer}}}", "a value of type `integer`"),
        ("{properties: {name: {pattern: ^a}}}", "a match for `^a`"),
        ("{properties: {name: {maxLength: 3}}}", "a length of at most 3"),
        ("{properties: {name: {not: {type: string}}}}", "a value that passes `not`"),
        ("{properties: {name: false}}", "nothing here"),
    ],
)
def test_help_says_what_was_expected(use, schema, expected):
    use(f"policies: [{{name: a, message: m, help: h, match: {{each: container}}, schema: {schema}}}]")
    assert {(one.message, one.help) for one in check(job()).findings} == {("m", f"h; expected {expected}")}


def test_when_narrows_a_schema(use):
    when = "when: job.name.startsWith('prod')"
    use(f"policies: [{{name: a, message: m, {when}, match: {{each: container}}, schema: {{required: [args]}}}}]")
    assert (found(job()), found(job(name="prod-1"))) == ([], [(12, "a")])
