"""Items after the script of `sh -c`."""

import re
from collections.abc import Iterator

from jobs_lint.launch.programs import Script
from jobs_lint.launch.runs import PodRun
from jobs_lint.launch.shell.scanning import scan_script
from jobs_lint.launch.values import HOLE, Value
from jobs_lint.rule import Problem, Severity
from jobs_lint_rules._launch import node_of
from jobs_lint_rules.command._scripts import may_be_rejoined, quoted
from jobs_lint_rules.groups import COMMAND

_READS_NAME = r"\$\{?0|BASH_ARGV"
_READS_ARGUMENTS = r"\$\{?[1-9@*#!]|BASH_ARGV|\b(?:getopts|eval)\b|\bfor\s+\w+\s*(?:;|\sdo\b)"


@COMMAND.rule(Severity.ERROR)
def ignored_shell_arguments(run: PodRun) -> Iterator[Problem]:
    """Items follow the script of `sh -c`, and the script never reads them.

    Only the first item after `-c` is the script. The others become `$0`, `$1` and so on, so a program loses its
    arguments, or a second script never runs. Join them into one item, or pass them on with `"$@"` after an item for
    `$0`. It is a warning where the script is more than one word, and so may be complete.
    """
    if may_be_rejoined(run):
        return
    for script in run.trace.scripts:
        if script.file or not script.arguments or not (lost := _first_lost(script)):
            continue
        is_one_word = len(script.text.outline.split()) == 1
        what = f"only {quoted(script.text)}" if is_one_word else "only the first item after `-c`"
        message = f"{what} is the script, so this item and any later ones are ignored"
        severity = None if is_one_word else Severity.WARNING
        yield Problem(node_of(lost, run), message, "join them with the script into one item", severity=severity)


def _first_lost(script: Script) -> Value | None:
    text = script.text.outline
    programs = [words[0].text for words in scan_script(text).commands]
    if any(HOLE in name and "=" not in name for name in programs) or re.search(_READS_NAME, text):
        return None
    if re.search(_READS_ARGUMENTS, text):
        return None
    name, *arguments = script.arguments
    is_name = re.fullmatch(r"--?|[\w./\0-]*", name.outline) and not re.match(r"--?\w", name.outline)
    is_conventional = re.fullmatch(r"--?|_|(?:.*/)?(?:ba)?sh|\0?", name.outline)
    if not is_name or (len(text.split()) == 1 and not is_conventional):
        return name if name.outline.strip() else None
    if "source" in programs or "." in programs:  # the file gets the same arguments
        return None
    lost = next((word for word in arguments if word.outline.strip(f" \n{HOLE}")), None)
    return name if lost and not is_conventional else lost
