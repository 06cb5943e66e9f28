"""Several words in one argument."""

import re
from collections.abc import Iterator

from jobs_lint.launch.evaluation import SHELLS
from jobs_lint.launch.launchers.base import Launch
from jobs_lint.launch.launchers.python import python_in
from jobs_lint.launch.programs import Program
from jobs_lint.launch.runs import PodRun
from jobs_lint.launch.values import Value
from jobs_lint.rule import Problem, Severity
from jobs_lint_rules._launch import node_of
from jobs_lint_rules.command._scripts import may_be_rejoined, quoted
from jobs_lint_rules.groups import COMMAND

# A path may hold a space, but not after a bare name or a script's, nor before a flag, an operator or another path.
_COMMAND_LINE = r"\s*(?:[\w.=-]+\s+\S|\S+\.(?:py|sh)\s+\S|\S+/(?:python[\d.]*|bash|sh)\s+\S|\S+\s+[-/&|])"
_SCRIPT_WITH_ARGUMENTS = r"\S+\.py\s+\S"


@COMMAND.rule(Severity.ERROR)
def unsplit_words(run: PodRun) -> Iterator[Problem]:
    """One item of `command` or `args` holds several words that nothing splits.

    Kubernetes passes each item on as one argument. A whole command line is then looked for as the name of a program,
    `bash` without `-c` opens it as a file, and a launcher takes `--nproc_per_node 4` for the script to run. Give each
    word an item of its own. In a script, quotes around several words do the same.
    """
    if not run.trace.programs or may_be_rejoined(run):
        return
    own = run.trace.programs[0]
    if re.match(_COMMAND_LINE, own.words[0].outline):
        message = f"the line that begins with {_first_word(own.words[0])} is one item, and no program has that name"
        yield Problem(node_of(own.words[0], run), message, "give each word an item, or put `sh` and `-c` before it")
        return
    if own.name in SHELLS:
        yield from _line_as_file(own, run)
    for launch in run.possible_launches:
        yield from _in_launch(launch)
    for program in run.trace.programs:
        python = python_in(program)
        if python and not python.is_module and re.match(_SCRIPT_WITH_ARGUMENTS, python.entry.outline):
            yield _script_with_arguments(python.entry, program, run)


def _line_as_file(shell: Program, run: PodRun) -> Iterator[Problem]:
    for word in shell.arguments:
        text = word.outline
        if re.match(r"-[a-z]*c\s+\S", text):
            message = f"{_first_word(word)} and the script are one item, so {shell.name} refuses it as an option"
            yield Problem(node_of(word, run), message, "give the script an item of its own")
        elif (re.match(_COMMAND_LINE, text) and not text.startswith("-")) or "\n" in text.strip():
            message = f"{shell.name} is not given `-c`, so it looks for a file with this whole text as its name"
            yield Problem(node_of(word, run), message, "add the item `-c` before it")
        elif re.fullmatch(r"-[abd-rt-z]+|--[a-z]+|pipefail", text):
            continue
        return


def _in_launch(launch: Launch) -> Iterator[Problem]:
    run, line, name = launch.run, launch.line, launch.launcher
    for flag in line.flags:
        if re.match(r"[\w-]+=[^\s=]+\s+--\w", flag.word.outline):
            message = f"this is one argument, so {name} takes the later flags for the value of `--{flag.name}`"
            yield Problem(node_of(flag.word, run), message, _advice(launch.program))
            return
    script = line.rest[0] if line.rest else Value()
    if re.match(r"--?[\w-]+ +\S", script.outline):
        message = f"{_first_word(script)} and what follows it are one argument, so {name} does not know it as a flag"
        yield Problem(node_of(script, run), message, _advice(launch.program))
    elif re.match(_SCRIPT_WITH_ARGUMENTS, script.outline) or re.match(r"python[\d.]* +\S", script.outline):
        yield _script_with_arguments(script, launch.program, run)


def _script_with_arguments(word: Value, program: Program, run: PodRun) -> Problem:
    message = f"{_first_word(word)} and its arguments are one word, so {program.name} looks for a file of that name"
    return Problem(node_of(word, run), message, _advice(program))


def _advice(program: Program) -> str:
    return "remove the quotes around the words" if program.circumstances.has_shell else "give each word an item"


def _first_word(words: Value) -> str:
    """The others may hold a secret."""
    return quoted(Value.of(re.split(r"[\s=]", words.outline.strip())[0]))
