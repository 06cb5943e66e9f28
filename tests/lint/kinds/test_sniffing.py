"""What cannot hold anything of ours is not parsed, and nothing of ours is lost by that."""

import json

import pytest

from jobs_lint import lint_paths
from jobs_lint.kinds.registry import built_in_kinds
from jobs_lint.kinds.sniffing import Sniffer
from jobs_lint.syntax import documents
from tests.support import BAD_JOB, RULE_FIXTURES, check, found, job

WORDS = "job ads for implementers of pytorch pipelines on kubeflow platforms"
DATA = json.dumps({"about": WORDS, "kind": "table", "type": "text", "implemented": True, "values": [1] * 40_000})


@pytest.fixture
def parsed(monkeypatch):
    texts, parse = [], documents.parse

    def recording(source, base, text, dialect):
        texts.append(text)
        return parse(source, base, text, dialect)

    monkeypatch.setattr(documents, "parse", recording)
    return texts


def test_data_with_our_words_is_not_parsed(parsed):
    assert (check(DATA).ignored, parsed) == ({"<text>"}, [])


def test_large_data_is_searched_once(write, monkeypatch):
    searched = []
    monkeypatch.setattr(Sniffer, "may_concern_us", lambda _, text: searched.append(text))
    result = lint_paths(write("data.json", DATA * 30))
    assert (len(searched), len(result.ignored)) == (1, 1)


def test_large_document_beside_a_job_is_not_parsed(parsed):
    assert found(f"{BAD_JOB}---\n{DATA}") == [(14, "invalid-pod-value")]
    assert not any("values" in text for text in parsed)


def test_broken_stranger_beside_a_job_is_reported():
    assert found(f"{job()}---\na: b: c\n") == [(15, "invalid-yaml")]


def test_every_example_of_a_rule_passes_the_sniffer():
    may_concern_us = built_in_kinds().sniffer.may_concern_us
    assert [str(one) for one in RULE_FIXTURES if not may_concern_us(one.text)] == []


@pytest.mark.parametrize(
    ("text", "rule"),
    [
        (job().replace("apiVersion: kubeflow.org/v1\n", ""), "unknown-kind"),
        (job().replace("kind: PyTorchJob\n", ""), "unknown-kind"),
        ("apiVersion: batch/v1\nkind: CronJb\nspec: {}\n", "unknown-kind"),
        ("apiVersion: batch/v1\nKind: Job\nspec: {template: {spec: {}}}\n", "unknown-kind"),
        (job().replace("PyTorchJob", "".join(chr(ord(letter) + 0xFEE0) for letter in "PyTorchJob")), "unknown-kind"),
        ("inputs: [{name: a}]\nimplementaton:\n  container: {image: a}\n", "unknown-field"),
        ("apiVersion: v1\nkind: Service\nspec:\n  selector: {pytorch-replica-type: master}\n", "deprecated-label"),
        ("  pytorchReplicaSpecs: a: b\n", "invalid-yaml"),
    ],
)
def test_near_misses_and_selectors_are_kept(text, rule):
    assert rule in [name for _, name in found(text)]
