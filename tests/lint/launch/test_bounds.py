"""No script can hang the evaluator, or fill the memory."""

import pytest

from tests.lint.launch.pods import lines, pod_run

TOO_LONG = "the script is too long to follow"


def mounted(script):
    return pod_run(["bash", "/scripts/a.sh"], files={"a.sh": script})


@pytest.mark.parametrize(
    "script",
    [
        pytest.param("f() { f; }; f", id="recursion"),
        pytest.param(". /scripts/a.sh", id="sourcing itself"),
        pytest.param("bash /scripts/a.sh", id="starting itself"),
        pytest.param("A='eval $A'; eval $A", id="eval"),
        pytest.param("".join(f"f{n}() {{ {f'f{n + 1}; ' * 10}}}\n" for n in range(10)) + "f0", id="fanning out"),
        pytest.param(":\n" * 6000, id="steps"),
        pytest.param(f"A={'x' * 30_000}\nrun {'$A ' * 900}", id="many copies"),
        pytest.param("A=''\n" + "A=$A$A\nB=$A$A$A$A\n" * 100, id="doubling nothing"),
    ],
)
def test_evaluation_gives_up(script):
    trace = mounted(script).trace
    assert (trace.obstacle, trace.status.code) == (TOO_LONG, None)


@pytest.mark.parametrize(
    "script",
    [
        pytest.param(f"A={'x' * 64}\n" + "A=$A$A\n" * 11, id="string"),
        pytest.param(f"A={'x' * 64}\n" + "A+=$A\n" * 11, id="appended string"),
        pytest.param("A=(x)\n" + 'A=("${A[@]}" "${A[@]}")\n' * 11 + "B=${#A[@]}; unset A; A=$B\n", id="array"),
        pytest.param("A=2\n" + "A=$((A * A))\n" * 60, id="number"),
        pytest.param("while a; do A=$A$A; done\n", id="loop"),
    ],
)
def test_what_keeps_doubling_becomes_unknown(script):
    assert lines(mounted(f'{script}run "$A" ok')) == [["?", "ok"]]


@pytest.mark.parametrize("length", [0, 1, 1000])
def test_variable_that_doubles_in_env_becomes_unknown(length):
    env = [{"name": "A", "value": "x" * length}, *[{"name": "A", "value": "$(A)$(A)"}] * 60]
    assert pod_run(["run", "$(A)"], env=env).trace.programs[0].arguments[0].text is None


def test_deep_nesting_is_not_followed():
    run = mounted(f"run\n{'{ ' * 2000}run{'; }' * 2000}")
    assert (lines(run), run.trace.obstacle) == ([[]], "a part of the script cannot be parsed")


def test_script_over_64_kib_is_not_read():
    assert lines(mounted("run\n#" + "x" * 2**16)) == []


def test_long_script_is_followed_to_its_end():
    assert lines(mounted("A=1\n" + "echo $A some short words\n" * 2400 + "run $A")) == [["1"]]
