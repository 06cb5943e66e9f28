"""What the evaluator calls known is what bash does. JOBS_LINT_SCRIPTS sets how many scripts are tried."""

import os
import re
import shutil
import subprocess
from collections import Counter
from typing import NamedTuple

import pytest

from tests.lint.launch.generator import ENVIRONMENT, VARIABLES, Generator
from tests.lint.launch.pods import pod_run

BASH = shutil.which("bash")
SEEDS = range(int(os.environ.get("JOBS_LINT_SCRIPTS", 150)))
ARGUMENTS = ["one", "two words"]
UNSET, BETWEEN_WORDS, BETWEEN_RECORDS = "<unset>", "\x1f", "\x1e"

# Each record is one write, so the stages of a pipeline do not mix theirs.
_RECORDED = " ".join(f'"${{{name}-{UNSET}}}"' for name in VARIABLES)
STUBS = {
    "launch": f'IFS="{BETWEEN_WORDS}"; number=$1; set -- {_RECORDED} "$@"; printf "%s{BETWEEN_RECORDS}" "$*" >>"$LOG"\n'
    '[ "$number" != "$FAILING" ]',
    "say": 'if [ "$1" = giving-up ]; then : >"$LOG.gave-up"; fi; echo "$@"',
    "tee": "while read -r line; do :; done",  # it reads to the end, so no writer meets a closed pipe
    "grep": '[ "$1" = yes ]',
}
# The evaluator takes a script not to give up, so the test must know when `set -e` ends one.
STARTUP = """set -E; trap '[[ $- != *e* ]] || : >"$LOG.gave-up"' ERR"""


class Call(NamedTuple):
    variables: dict
    arguments: list


class Outcome(NamedTuple):
    calls: list
    status: int
    gave_up: bool
    has_slipped: bool


def has_modern_bash():
    return BASH and subprocess.run([BASH, "-c", "((BASH_VERSINFO >= 5))"]).returncode == 0


def install_stubs(folder):
    (folder / "bin").mkdir()
    (folder / "empty").mkdir()
    (folder / "bin/env").symlink_to(shutil.which("env"))
    (folder / "startup").write_text(STARTUP)
    for name, text in STUBS.items():
        (folder / "bin" / name).write_text(f"#!/bin/sh\n{text}\n")
        (folder / "bin" / name).chmod(0o755)


def under_bash(folder, failing=""):
    log, gave_up = folder / "log", folder / "log.gave-up"
    log.write_text("")
    gave_up.unlink(missing_ok=True)
    own = {"PATH": f"{folder}/bin", "LOG": str(log), "FAILING": failing, "BASH_ENV": f"{folder}/startup"}
    done = subprocess.run(
        [BASH, folder / "main.sh", *ARGUMENTS],
        env={**ENVIRONMENT, **own, "LC_ALL": "C.UTF-8"},
        cwd=folder / "empty",
        stdin=subprocess.DEVNULL,
        capture_output=True,
    )
    records = [record.split(BETWEEN_WORDS) for record in log.read_text("utf-8").split(BETWEEN_RECORDS)[:-1]]
    calls = [Call(dict(zip(VARIABLES, record, strict=False)), record[len(VARIABLES) :]) for record in records]
    # The generator can write a slip, such as a sum of a word. The evaluator takes the shell not to meet one.
    has_slipped = re.search(rb"syntax error|bad substitution|not found", done.stderr)
    return Outcome(calls, done.returncode, gave_up.exists(), bool(has_slipped))


def pattern_of(value):
    unknown = {True: ".*", False: f"[^{BETWEEN_WORDS}]*"}
    return "".join(unknown[part.may_split] if part.text is None else re.escape(part.text) for part in value.parts)


def allows_arguments(words, arguments):
    pattern = ""
    for word in words:
        may_vanish = word.may_split and not any(part.text for part in word.parts)
        pattern += f"(?:{BETWEEN_WORDS}.*)?" if may_vanish else BETWEEN_WORDS + pattern_of(word)
    return re.fullmatch(pattern, "".join(BETWEEN_WORDS + argument for argument in arguments), re.DOTALL)


def allows_variable(value, text):
    return text == UNSET if value is None else re.fullmatch(pattern_of(value), text, re.DOTALL)


def allows(program, call):
    variables = (allows_variable(program.environment.get(name), text) for name, text in call.variables.items())
    return all(variables) and allows_arguments(program.arguments, call.arguments)


def number_of(program):
    return program.arguments[0].text


def shown(program):
    variables = {name: value.outline for name, value in program.environment.variables.items()}
    return [word.outline for word in program.arguments], variables


def compare(folder, library, script):
    """Returns counts of what was compared."""
    files = {"library.sh": library, "main.sh": script}
    for name, text in files.items():
        (folder / name).write_text(text, "utf-8")
    run = pod_run(["bash", f"{folder}/main.sh", *ARGUMENTS], env=ENVIRONMENT, files=files, at=str(folder))
    programs = [program for program in run.trace.programs if program.name == "launch"]
    real, counts = under_bash(folder), Counter(scripts=1)
    if real.has_slipped:
        return counts

    for call in real.calls:
        same_line = [program for program in programs if number_of(program) == call.arguments[0]]
        matching = [program for program in same_line if allows(program, call)]
        assert matching or run.trace.obstacle, f"bash ran {call}, and not {list(map(shown, same_line))}"
        counts["calls"] += 1
        counts["known calls"] += any(all(word.text is not None for word in one.words) for one in matching)
        counts["certain calls"] += any(one.circumstances.is_certain for one in matching)
    if real.gave_up:
        return counts

    certain = [program for program in programs if program.circumstances.is_certain]
    for program in certain:
        assert any(allows(program, call) for call in real.calls), f"bash never ran {shown(program)}"
    assert run.trace.status.code in (None, real.status), f"bash ended with {real.status}"

    for program in certain[:1] + certain[1:][-1:]:
        code, status = run.status_if_failing(program).code, under_bash(folder, number_of(program)).status
        assert code in (None, status), f"bash ended with {status}, not {code}, when {number_of(program)} failed"
        counts["failures"] += 1
        counts["known failures"] += code is not None
    return counts + Counter(compared=1)


@pytest.mark.skipif(not has_modern_bash(), reason="needs bash 5")
@pytest.mark.timeout(60 + len(SEEDS))
def test_what_is_called_known_is_what_bash_does(tmp_path):
    install_stubs(tmp_path)
    counts = Counter()
    for seed in SEEDS:
        library, script = Generator(seed, tmp_path / "library.sh").scripts()
        try:
            counts += compare(tmp_path, library, script)
        except AssertionError as error:
            pytest.fail(f"seed {seed}: {error}\n--- library.sh\n{library}--- main.sh\n{script}", pytrace=False)
    print(dict(counts))
    assert counts["compared"] > 0.75 * counts["scripts"]
    assert counts["known calls"] > 0.42 * counts["calls"]
    assert counts["certain calls"] > 0.7 * counts["calls"]
    assert counts["known failures"] > 0.8 * counts["failures"]
