import pytest

from tests.rules.named_cases import TEMPLATED, block, findings, report
from tests.rules.pipelines.documents import (
    container,
    graph,
    kfp2,
    output_of,
    tangle,
    task,
)

OUT = "[{name: out}]"
NO_RESULT = graph(outputs=OUT)

FAULTY = {
    "graph": NO_RESULT,
    "nested graph": graph(a=task(NO_RESULT)),
    "nested graph in Tangle": tangle(graph(a=task(NO_RESULT))),
    "one of a graph's two": graph(block(a=output_of("t")), outputs="[{name: a}, {name: b}]"),
    "one of a container's two": container("{outputPath: a}", "{inputPath: b}", outputs="[{name: a}, {name: b}]"),
    "fixed file in kfp 2": kfp2(container(files="{out: /out}", outputs=OUT)),
}
SOUND = {
    "misspelt result": graph(block(outs=output_of("t")), outputs=OUT),
    "templated results": graph(TEMPLATED, outputs=OUT),
    "no outputValues at all": graph(None, outputs=OUT),
    "graph in kfp 2": kfp2(NO_RESULT),
    "URI": container("{outputUri: out}", outputs=OUT),
    "fixed file": container(files="{out: /out}", outputs=OUT),
    "templated fixed files": container(files=TEMPLATED, outputs=OUT),
    "misspelt path": container("{outputPath: outs}", outputs=OUT),
    "misspelt fixed file": container(files="{outs: /out}", outputs=OUT),
    "templated concat": container(f"concat: {TEMPLATED}", outputs=OUT),
    "executorInput": container("{executorInput: null}", outputs=OUT),
    "outputMetadata": container("{outputMetadata: null}", outputs=OUT),
    "placeholder of the backend": container("{concat: [--input=, '{{$}}']}", outputs=OUT),
}


def test_faulty_reads_as_pinned(pin):
    pin("pipelines/unwritten-output", report("unwritten-output", FAULTY))


@pytest.mark.parametrize("name", SOUND)
def test_sound_has_no_finding(name):
    assert findings("unwritten-output", SOUND[name]) == []
