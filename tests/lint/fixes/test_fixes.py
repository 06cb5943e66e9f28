import codecs
import json
import os
import re
import textwrap
from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from jobs_lint.fixes.splices import Splice, Splicer
from jobs_lint.syntax.documents import read
from jobs_lint.syntax.extents import split
from jobs_lint.syntax.source import Source
from tests.support import RULE_FIXTURES, check, fixed, job

FIXABLE = [one for one in RULE_FIXTURES if one.path.with_name(one.path.name.replace("bad", "fixed", 1)).exists()]
FIXABLE = [one for one in FIXABLE if one.path.name.startswith("bad")]
UNQUOTED, QUOTED = job("args: [3]"), job('args: ["3"]')


def data(text):
    return [read(extent).root.data() for extent in split(Source("", text))]


def commented(text, random):
    lines = [
        line if line == "---" or random.random() < 0.5 else f"{line}  # note {n}"
        for n, line in enumerate(text.splitlines())
    ]
    return "\n".join(lines) + "\n"


LAYOUTS = {
    "comments": commented,
    "crlf": lambda text, random: commented(text, random).replace("\n", "\r\n"),
    "no final newline": lambda text, random: commented(text, random).rstrip(),
    "wide indents": lambda text, _: re.sub(r"(?m)^( +)(- )?", lambda lead: lead[1] * 2 + "-   " * bool(lead[2]), text),
    "json": lambda text, _: "\n---\n".join(json.dumps(one, indent=2) for one in data(text)),
    "one line": lambda text, _: "\n---\n".join(map(json.dumps, data(text))),
}


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("fixture", FIXABLE, ids=str)
@settings(max_examples=3)
@given(random=st.randoms(use_true_random=True))
def test_fix_removes_its_finding_and_changes_nothing_else(fixture, layout, random):
    before = LAYOUTS[layout](fixture.text, random)
    after = fixed(before, **fixture.options)
    old, new = (check(text, **fixture.options).findings for text in (before, after))
    assert any(finding.fix for finding in old)
    assert Counter(one.rule for one in new) == Counter(one.rule for one in old if not one.fix)
    assert sorted(re.findall(r"# note \d+", after)) == sorted(re.findall(r"# note \d+", before))
    assert fixed(after, **fixture.options) == after
    if layout in ("json", "one line"):
        assert [json.loads(part) for part in after.split("\n---\n")] == data(
            fixed(LAYOUTS["json"](fixture.text, 0), **fixture.options)
        )
    else:
        assert data(after) == data(fixed(fixture.text, **fixture.options))
        assert ("\r\n" in before) == ("\n" not in after.replace("\r\n", ""))
        assert before.endswith("\n") == after.endswith("\n")


@pytest.mark.parametrize(
    "encode",
    [
        lambda text: text.encode("utf-8-sig"),
        lambda text: codecs.BOM_UTF16_LE + text.replace("\n", "\r\n").encode("utf-16-le"),
        lambda text: codecs.BOM_UTF16_BE + text.encode("utf-16-be"),
    ],
)
def test_encoding_mode_and_links_stay(encode, write, run):
    path = write("real/job.txt", encode(UNQUOTED))
    path.chmod(0o640)
    os.symlink(path, "job.yaml")
    assert run("--fix").code == 0
    assert (path.read_bytes(), path.stat().st_mode & 0o777) == (encode(QUOTED), 0o640)
    assert (os.listdir("real"), os.path.islink("job.yaml")) == (["job.txt"], True)


@pytest.mark.parametrize(
    "text",
    [
        UNQUOTED.replace("Worker:", "Worker: &replica") + "    Master: *replica\n",
        UNQUOTED.replace("Worker:", "Worker: &replica") + "    Master: {<<: *replica}\n",
        job("args: [&count 1]") + "  runPolicy: {backoffLimit: *count}\n",
        job(spec="{{ if .x }}\nbackoffLimit: 1\n{{ end }}"),
        "apiVersion: v1\nkind: ConfigMap\ndata:\n  job: |\n" + textwrap.indent(UNQUOTED, "    "),
    ],
    ids=["alias", "merge", "scalar", "template", "string"],
)
def test_no_fix_where_others_would_change(text):
    assert [finding.fix for finding in check(text).findings] == [None]
    assert fixed(text) == text


def test_several_fields_move_into_one_new_run_policy():
    after = fixed(job(spec="backoffLimit: 1  # why\nsuspend: true"))
    assert after == job(spec="runPolicy:\n  backoffLimit: 1  # why\n  suspend: true")


def test_splice_that_reads_back_differently_is_not_applied(monkeypatch):
    monkeypatch.setattr(Splicer, "splices", lambda self, edit: [Splice(edit.node.start, edit.node.end, '"4"')])
    assert fixed(UNQUOTED) == UNQUOTED


def test_unsafe_fix_needs_its_flag(write, run):
    text = job(pod="restartPolicy: Always")
    path = write("job.yaml", text)
    assert (run("--fix").code, path.read_text()) == (1, text)
    assert (run("--fix", "--unsafe-fixes").code, path.read_text()) == (0, job())


def test_diff_changes_nothing(write, run):
    path = write("job.yaml", UNQUOTED)
    code, out, _ = run("--diff")
    assert (code, path.read_text()) == (1, UNQUOTED)
    assert '-              args: [3]\n+              args: ["3"]\n' in out


def test_standard_input_is_fixed_to_standard_output(run):
    assert run("--fix", "-", stdin=UNQUOTED)[:2] == (0, QUOTED)
    assert run("--fix", "-", stdin="unrelated: 1\n")[:2] == (0, "unrelated: 1\n")


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("backoffLimit: 1\nRunPolicy:\n  suspend: true", "runPolicy:\n  suspend: true\n  backoffLimit: 1"),
        ("runPolicy:\nbackoffLimit: ${N}", "runPolicy:\n  backoffLimit: ${N}"),
        (
            "# why\nbackoffLimit: 1\nrunPolicy:\n  suspend: true",
            "runPolicy:\n  suspend: true\n  # why\n  backoffLimit: 1",
        ),
    ],
)
def test_move_into_an_existing_run_policy(before, after):
    assert fixed(job(spec=before)) == job(spec=after)


def test_many_insertions_into_one_mapping():
    requests = "".join(f"\n    example.com/device-{number}: 1" for number in range(200))
    assert check(fixed(job(f"resources:\n  requests:{requests}"))).findings == []


def test_fix_that_is_left_out_is_said_to_be(write, run):
    text = (
        job("workingDir: |\n  /app", spec="backoffLimit: 1").replace("spec:\n", "spec:\n  runPolicy: {}\n", 1).rstrip()
    )
    path = write("job.yaml", text)
    code, out, err = run("--fix")
    assert (code, path.read_text(), "fixable" in out, "1 fix left out" in err) == (1, text, False, True)
