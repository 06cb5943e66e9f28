import pytest

from tests.rules.named_cases import findings, report
from tests.rules.pipelines.documents import (
    container,
    graph,
    kfp2,
    tangle,
)


def volatile(value, component=container):
    return component(metadata=f"{{annotations: {{volatile_component: '{value}'}}}}")


FAULTY = {
    **{word: volatile(word) for word in ("yes", "on", "1")},
    "kfp 2": kfp2(volatile("true")),
    "Tangle": tangle(volatile("true")),
}
SOUND = {
    "true": volatile("true"),
    "false": volatile("false"),
    "false in Tangle": tangle(volatile("false")),
    "on a graph": volatile("True", graph),
}


def test_faulty_reads_as_pinned(pin):
    pin("pipelines/ineffective-annotation", report("ineffective-annotation", FAULTY))


@pytest.mark.parametrize("name", SOUND)
def test_sound_has_no_finding(name):
    assert findings("ineffective-annotation", SOUND[name]) == []
