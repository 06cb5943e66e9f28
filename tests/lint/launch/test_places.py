"""A word remembers where it was written, in every style of YAML string."""

import pytest

from jobs_lint.launch.strings import joined_line_starts
from tests.lint.launch.pods import runs_in
from tests.support import job

STYLES = {
    "plain": "N=four; run a $N",
    "plain, folded": "N=four;\n    run a\n    $N",
    "single": "'echo ''é''; N=four; run a $N'",
    "double": r'"echo \"\u00e9\x41\U0001F600\\\\\"\n\tN=four\nrun a $N"',
    "double, continued": '"N=four; \\\n    run\\ a $N"',
    "literal": "|\n    echo é\n\n    N=four\n    run a \\\n      $N",
    "literal with a comment": "|- # a note\n    N=four\n    run a $N",
    "folded": ">\n    N=four;\n    run a\n    $N",
    "anchored": "&script !!str |\n    N=four\n    run a $N",
}


def last_word(container, line_end="\n"):
    (run,) = runs_in(job(container).replace("\n", line_end))
    return run.trace.programs[-1].words[-1]


def written(place):
    node = place.node
    return node.source.text[node.start : node.end]


@pytest.mark.parametrize("line_end", ["\n", "\r\n"], ids=["LF", "CRLF"])
@pytest.mark.parametrize("style", STYLES)
def test_value_and_its_use_are_found(style, line_end):
    word = last_word(f"command: [sh, -c]\nargs:\n  - {STYLES[style]}", line_end)
    assert (word.text, written(word.origin), written(word.use)) == ("four", "four", "$N")


@pytest.mark.parametrize(
    ("script", "origin", "use"),
    [
        ("run --nodes=$A", '"4"', "--nodes=$A"),
        ("run $(A)", '"4"', "$(A)"),
        ("B=$A; run $B", '"4"', "$B"),
        ("run ${U:-8}", "8", "${U:-8}"),
        ("B=$((A * 2)); run $B", "$((A * 2))", "$B"),
        ("B='-a -b'; run $B", "-b", "$B"),
        ("xs=(-a -b); run ${xs[@]}", "-b", "${xs[@]}"),
    ],
)
def test_value_is_traced_to_where_it_was_written(script, origin, use):
    word = last_word(f'env: [{{name: A, value: "4"}}]\ncommand:\n  - bash\n  - -c\n  - |\n    {script}')
    assert (written(word.origin), written(word.use)) == (origin, use)


@pytest.mark.parametrize(("style", "joined"), [(">", ["b $(A)\n", "$(A)\n"]), ("|", [])])
def test_lines_that_yaml_joined_are_found(style, joined):
    (run,) = runs_in(job(f"command:\n  - sh\n  - -c\n  - {style}\n    a\n    b\n    $(A)"))
    text = run.trace.scripts[0].text
    assert [text.outline[start:] for start in sorted(joined_line_starts(text))] == joined


def test_empty_word_falls_back_on_the_whole_string():
    assert written(last_word("command: [sh, -c, \"run ''\"]").use) == "\"run ''\""
