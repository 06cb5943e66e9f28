import subprocess

import pytest

from tests.lint.fixes.test_fixes import FIXABLE
from tests.support import job

LAYOUTS = {
    "plain": lambda text: text,
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "no final newline": str.rstrip,
    "twice": lambda text: f"{text}---\n{text}",
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_diff_applies_and_gives_what_fix_gives(layout, write, run):
    texts = [LAYOUTS[layout](fixture.text) for fixture in FIXABLE]
    by_diff = [write(f"diffed/{number}/a.yaml", text) for number, text in enumerate(texts)]
    by_fix = [write(f"fixed/{number}/a.yaml", text) for number, text in enumerate(texts)]
    subprocess.run(["git", "apply"], input=run("--diff", "--unsafe-fixes", "diffed").out.encode(), check=True)
    run("--fix", "--unsafe-fixes", "fixed")
    assert [path.read_bytes() for path in by_diff] == [path.read_bytes() for path in by_fix]


def test_only_changed_lines_are_marked_among_many_alike(run):
    text = job("args:" + '\n- 1\n- "1"\n- "1"' * 300)
    lines = run("--diff", "-", stdin=text).out.splitlines()[2:]
    marked = [line[0] + line[1:].strip() for line in lines if line[0] in "+-"]
    assert marked == ["-- 1", '+- "1"'] * 300


def test_hunks_have_three_lines_of_context(run):
    text = job("args:\n- 1" + "\n- a" * 7 + "\n- 2", spec="backoffLimit: 1")
    headers = [line for line in run("--diff", "-", stdin=text).out.splitlines() if line.startswith("@@")]
    assert headers == ["@@ -12,7 +12,7 @@", "@@ -20,5 +20,6 @@"]
