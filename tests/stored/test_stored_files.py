"""What users stored with a release opens whole. Each folder holds files as that release read and wrote them.

`findings.txt` is that release's concise report without the baseline, cut after the rule's name. Never regenerate these.
"""

import re
import shutil
from pathlib import Path

import pytest

from jobs_lint import lint_paths

RELEASES = [folder for folder in Path(__file__).parent.iterdir() if (folder / "baseline.json").exists()]


@pytest.fixture(params=RELEASES, ids=lambda folder: folder.name, autouse=True)
def _in_a_copy(request):
    shutil.copytree(request.param, ".", dirs_exist_ok=True)


def test_config_and_policies_mean_what_they_did():
    findings = {f"{one.path}:{one.line}:{one.column}: {one.severity}[{one.rule}]" for one in lint_paths(".").findings}
    assert findings == set(Path("findings.txt").read_text().splitlines())


def test_baseline_covers_every_finding_and_has_no_stale_entry(run):
    code, out, err = run("--format=concise")
    count = len(Path("findings.txt").read_text().splitlines())
    assert (code, err) == (0, "")
    assert re.search(rf"\b{count} .*baseline", out)


def test_baseline_is_written_as_it_was(run):
    stored = Path("baseline.json").read_bytes()
    run("--write-baseline", "again.json")
    assert Path("again.json").read_bytes() == stored
