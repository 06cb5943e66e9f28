"""What the shell's subset must know, and what it must leave unknown. `?` stands for an unknown part."""

import pytest

from jobs_lint.launch.values import Note
from tests.lint.launch.pods import lines, pod_run


def bash(script):
    return pod_run(["bash", "-c", script, "zero", "one", "two words"], env={"A": "a b", "N": "4"})


def last_line(script):
    return "|".join(lines(bash(script))[-1])


WORDS = {
    """run $A "$A" '$A' \\$A""": "a|b|a b|$A|$A",
    'run "$@" "$*" $# $12 ${3:-x}': "one|two words|one two words|2|one2|x",
    "run ${U:-$((N * 2))} $((-7 / 2)) $((-7 % 2)) $((+N))": "8|-3|-1|4",
    "run $((N / 0)) $((N ** 2)) $((N << 1)) $((010)) $((A)) $((4611686018427387904))": "?|?|?|?|?|?",
    "B=x.y.z; run ${B#*.} ${B##*.} ${B%.*} ${B%%.*} ${B#q} ${#B} ${B#[x]}": "y.z|z|x.y|x|x.y.z|5|?",
    'xs=(a "b c"); xs+=(d); i=1; run "${xs[@]}" ${#xs[@]} "${xs[$i]}" $xs': "a|b c|d|3|b c|a",
    'run ${U:-"a b"} ${U:-a b} ${U:-""} ${A:+-v}': "a b|a|b||-v",
    'B=$U; run "${B-x}" ${B:-x}': "?|x",
    "run *.py a{1,2} ~/x $RANDOM $$$$ $0 <(a)": "?|?|?|?|?|?|?",
    "B=~/x; SECONDS=0; run $B $((SECONDS))": "?|?",
    'IFS=,; run $A "$A" ${U:-a,b}': "?|a b|?",
    "B=1 C=2\nrun $B $C": "1|2",
    "export B='a'\\;; run $B": "a;",
    "export 'B=1'; run $B": "1",
    'run a"$@" "a$*"': "?|aone two words",
    "xs=(a b); xs=c; run ${xs[1]}": "?",
    "f() { local N; export N; }; f; run $N": "4",
    "export B={a,b}; C={a,b}; run $B $C": "?|{a,b}",
    "run a >log b 2>&1 c": "a|b|c",
    "cat <<END | run $N\ntext\nEND": "4",
    "cat <<\\END >log\n$(\nEND\nrun $N": "4",
    "f() { local N=1; A=2; }; f; run $N $A": "4|2",
    "f() { B=$1; return; B=no; }; f x; run $B $1": "x|one",
    "shift; shift 5; run $1": "two|words",
    "eval 'B=$N'; run $B": "4",
    "exec 2>&1; run $?": "0",
    "if [ -f x ]; then B=1; C=1; else B=1; C=2; fi; run $B $C": "1|?",
    "case $N in " + "".join(f"x{number}) B=no;; " for number in range(30)) + "4) B=yes;; esac; run $B": "yes",
    "log() { echo $1; }; for x in a b; do log $x; B=1; done; run $N $B $x": "4|1|?",
    "f() { N=1; }; g() { f; }; while a; do g; done; run $N $A": "?|a|b",
    "[ -f done ] && exit 0; f() { run $N; }; f": "4",
}
CHANGES_N = [
    *("source other.sh", "export $(cat .env)", 'eval "$(hook)"', "unset $U", "unset 'N[0]'", "read N", "((N++))"),
    *("printf -v N x", ": $((N += 1))", "declare -i N; N=1+1", "N[1]=2", "B=$((N++)) true", "while a; do . x; done"),
    *("case a in a) N=1;& b) :;; esac", "f() { :; }; unset -f f; f", "a && f() { :; }; for x in a; do f; done"),
]


@pytest.mark.parametrize("script", WORDS)
def test_words(script):
    assert last_line(script) == WORDS[script]


@pytest.mark.parametrize("script", CHANGES_N)
def test_what_is_outside_the_subset_makes_a_variable_unknown(script):
    assert last_line(f"{script}\nrun $N") == "?"


@pytest.mark.parametrize("script", ["set $U", "shift $U", "for x in a; do shift; done"])
def test_arguments_become_unknown(script):
    assert last_line(f"{script}; run $1 $#") == "?|?"


def test_default_is_only_assumed_and_chooses_no_branch():
    run = bash("B=${U:-2}; run $B $((B + 1)) ${B%x}; if [ $B = 2 ]; then run; fi")
    first, second = (program for program in run.trace.programs if program.name == "run")
    assert [(word.text, bool(word.noted(Note.ASSUMED))) for word in first.arguments] == [(n, True) for n in "232"]
    assert not second.circumstances.is_certain


@pytest.mark.parametrize(
    ("script", "is_certain"),
    [
        ("prepare && run", True),
        ("prepare || run", False),
        ("[ -f data ] || exit 1; run", True),
        ("[ -f done ] && exit 0; run", False),
        ("f() { [ -f done ] && return; a; }; f; run", True),
        ("f() { for x in a; do [ -f $x ] && return; done; run; }; f", False),
        ("for x in a b; do run; done", True),
        ("for x in $U; do run; done", False),
        ("until a; do sleep 1; done; run", True),
        ("while true; do a && break; done; run", True),
        ("while true; do a; done; run", False),
        ("for x in a; do for y in b; do break 2; done; run; done", False),
        ("return; run", False),
        ('[ $N -gt 1 -a ! -z "$A" ] && [[ $N == 4 || -f x ]] && run', True),
    ],
)
def test_whether_a_program_certainly_runs(script, is_certain):
    assert bash(script).trace.programs[-1].circumstances.is_certain is is_certain


@pytest.mark.parametrize(
    ("script", "status"),
    [
        ("run", 1),
        ("run | tee log", 0),
        ("set -o pipefail; run | tee log", 1),
        ("run; echo done", 0),
        ("set -e; run; echo done", 1),
        ("set -e; run && echo done; true", 0),
        ("set -e; B=$(run x); true", None),
        ("run || exit 259", 3),
        ("run; B=$?; echo done; exit $B", 1),
        ("run & wait", 0),
        ("run & wait $!", None),
        ("trap a EXIT; run; true", None),
        ("source other.sh; run; true", None),
        ("bash -c run; exit", 1),
    ],
)
def test_status_when_a_program_fails(script, status):
    run = bash(script)
    failing = next(program for program in run.trace.programs if program.name == "run")
    assert run.status_if_failing(failing).code == status


def test_statements_before_one_that_cannot_be_parsed_are_followed():
    assert lines(bash("run $N\nrun 'open\n"))[0] == ["4"]


def test_branch_of_a_statement_that_cannot_be_parsed_is_not_followed():
    run = bash("run first\nif false; then\nrun second\nrun third\n")
    assert (lines(run), run.trace.obstacle) == ([["first"]], "a part of the script cannot be parsed")


def test_lines_after_a_test_are_never_lost_in_silence():
    run = bash('if ! [ $N -gt 3 ]\nthen\na\nelse\nset +e\nfi\nrun 9 b >log\nif [ -z "$C" ]; then run c; fi\n')
    assert run.trace.obstacle or lines(run)[0] == ["9", "b"]


def test_own_host_name_is_recognised():
    (word,) = bash("run $(hostname -i)").trace.programs[-1].arguments
    assert word.noted(Note.OWN_ADDRESS)
