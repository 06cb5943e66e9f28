"""Work is counted in function calls, which, unlike time, are the same on every machine."""

import cProfile
import textwrap

import pytest

from tests.support import job, service

AUTOSCALER = """apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: {name: NAME}
spec:
  maxReplicas: 2
  scaleTargetRef: {apiVersion: kubeflow.org/v1, kind: PyTorchJob, name: NAME}
"""


def one_list(size):
    trio = [job("args: [1]", name="NAME"), service(job_name="NAME"), AUTOSCALER]
    items = [text.replace("NAME", f"job-{number}") for number in range(size) for text in trio]
    return {"a.yaml": "apiVersion: v1\nkind: List\nitems:\n" + "".join(f"-\n{textwrap.indent(i, '  ')}" for i in items)}


def one_document(size):
    return {"a.yaml": job("env:" + "".join(f"\n- name: V{number}\n  value: 1" for number in range(8 * size)))}


def many_overrides(size):
    overrides = "".join(f"\n- {{paths: [{number}.yaml], ignore: [pod]}}" for number in range(2 * size))
    files = {f"{number}.yaml": job("args: [1]") for number in range(2 * size)}
    return {".jobs-lint.yaml": f"overrides:{overrides}", **files}


@pytest.mark.parametrize("make", [one_list, one_document, many_overrides])
def test_four_times_the_input_is_four_times_the_work(make, write, run):
    def calls(size):
        for name, text in make(size).items():
            write(f"{size}/{name}", text)
        profile = cProfile.Profile()
        assert profile.runcall(run, "--diff", "--jobs=1", str(size)).code == 1
        return sum(entry.callcount for entry in profile.getstats())

    calls(1)  # imports and caches
    assert calls(80) < 4.2 * calls(20)
