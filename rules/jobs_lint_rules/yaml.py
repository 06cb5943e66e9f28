"""The file is not the YAML that its author thinks it is."""

import re
from collections.abc import Iterator

from jobs_lint.models.component import ComponentFile
from jobs_lint.models.text import BrokenYaml, IdleSuppression, YamlDocument
from jobs_lint.rule import Problem, Severity, closest, code, rule

_ALIGN = "check that this line is indented exactly like its neighbours"
# What the parser says, and what that usually means.
_CAUSES = {
    "mapping values are not allowed": (
        "a key where none can start",
        "check the indentation, or quote a value that has `: ` in it",
    ),
    "expected key": ("this line does not continue the mapping above it", _ALIGN),
    "expected '-' indicator": ("this line does not continue the list above it", _ALIGN),
    "expected <document start>": ("this line is outside the document above it", _ALIGN),
    "expected ':'": ("a key with no `: ` after it", "add a colon and a space after the key"),
    "quoted scalar": ("a quote that is never closed", "close it"),
    "expected ',' or": ("a comma or a closing bracket is missing", "look for it here or just above"),
    "cannot start any token": ("a value cannot begin with this character", "quote the value"),
    "unknown escape": ("an unknown escape in double quotes", "double the backslash, or use single quotes"),
}


@rule(Severity.ERROR)
def invalid_yaml(broken: BrokenYaml) -> Iterator[Problem]:
    """A file that holds a job or a pipeline is not valid YAML.

    Nothing in that document can be applied, or checked. Other documents and files are still checked. A
    template that cannot be read without rendering it is listed as skipped instead.
    """
    node, source = broken.node, broken.node.source
    line = source.text[slice(*source.line_span(node.start))]
    if re.match(r"[ -]*\t", line):
        yield Problem(node, "a tab indents this line, which YAML does not allow", "indent with spaces")
    elif re.match(r"(<{7}|={7}|>{7})", line):
        yield Problem(node, "an unresolved merge conflict", "resolve it and remove the markers")
    elif "\xa0" in line:
        yield Problem(
            node, "this line has a no-break space (U+00A0), which is not a space to YAML", "retype the spaces"
        )
    else:
        cause, advice = next((c for text, c in _CAUSES.items() if text in broken.problem), (broken.problem, ""))
        yield Problem(node, f"invalid YAML: {cause}", advice or "correct the syntax here")


@invalid_yaml.also
def _second_document(file: ComponentFile) -> Iterator[Problem]:
    extent = file.context.document.extent
    if file.runtime == "kfp1" and not extent.embedded and extent.end < len(extent.source.text):
        message = "a `---` follows this component, and kfp 1.8 loads only a file with one document"
        yield Problem(file.node["implementation"], message, "remove the `---` and what follows it")


@rule(Severity.ERROR)
def duplicate_key(document: YamlDocument) -> Iterator[Problem]:
    """A mapping has the same key twice.

    kubectl and the pipeline SDKs silently keep the last value, and a strict API server refuses the object. The
    branches of a template's `if` are not duplicates.
    """
    for _, lost, winner, merge in document.repeats:
        if not merge:
            message = f"{code(winner.name)} is given twice, and the first value is lost"
            yield Problem(winner.key, message, "merge the two, or remove one", {lost.key: "first given here"})


@rule(Severity.WARNING)
def merge_overrides_key(document: YamlDocument) -> Iterator[Problem]:
    """A `<<` merge stands below a key that it replaces.

    Most YAML tools let the written key win. kubectl applies a merge in order, so the anchor's value wins.
    """
    for _, lost, winner, merge in document.repeats:
        if merge is not None and lost.data() != winner.data():
            message = f"kubectl lets this merge replace {code(lost.name)} above it"
            yield Problem(merge.key, message, "move `<<` to the top of the mapping", {lost.key: "this value is lost"})


@rule(Severity.WARNING)
def unused_suppression(idle: IdleSuppression) -> Iterator[Problem]:
    """A `jobs-lint: ignore[...]` comment silences nothing, or names no rule.

    A comment covers its own line, or the next if it stands alone, and the block that opens there. One that is
    left over or misplaced would hide a later finding.
    """
    if not idle.name:
        yield Problem(idle.node, "this comment names no rule, so it does nothing", "write `# jobs-lint: ignore[rule]`")
    elif idle.name in idle.known_names:
        yield Problem(
            idle.node, f"nothing here is reported by {code(idle.name)}", "remove it, or move it to the finding"
        )
    else:
        guess = closest(idle.name, idle.known_names)
        advice = f"did you mean {code(guess)}?" if guess else "see --list-rules"
        yield Problem(idle.node, f"there is no rule {code(idle.name)}", advice)
