"""Of KubeRay and Volcano, a run that meets neither imports only the records that recognise them."""

import json
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from jobs_lint.kinds.records import DeferredView
from jobs_lint.kinds.registry import built_in_kinds
from jobs_lint.kubernetes.workloads import Workload

FIXTURES = Path(__file__).parents[3] / "fixtures"
VERSIONS = [version for record in built_in_kinds().kinds for version in record.versions]
DEFERRED = [version.view for version in VERSIONS if isinstance(version.view, DeferredView)]
_MODULES_OF_A_RUN = """
import json, sys
from jobs_lint import lint_paths
assert lint_paths(".", select=["all"]).findings
print(json.dumps(list(sys.modules)))
"""


def imported_for(folder, ecosystem):
    output = subprocess.run([sys.executable, "-c", _MODULES_OF_A_RUN], cwd=folder, capture_output=True, check=True)
    return {module for module in json.loads(output.stdout) if re.search(rf"^jobs_lint.*\.{ecosystem}", module)}


def test_no_other_kind_imports_them(tmp_path):
    shutil.copytree(FIXTURES, tmp_path / "jobs")
    for path in [path for path in (tmp_path / "jobs").rglob("*") if path.is_file()]:
        if re.search(rb"ray\.io|kind: Ray|volcano\.sh", path.read_bytes()):
            path.unlink()
    assert imported_for(tmp_path / "jobs", "(ray|volcano)") == {
        "jobs_lint.kinds.ray",
        "jobs_lint.kinds.ray.records",
        "jobs_lint.kinds.volcano",
        "jobs_lint.kinds.volcano.records",
    }


@pytest.mark.parametrize(
    ("fixture", "met", "other"), [("ray-never-starts", "ray", "volcano"), ("partial-gang", "volcano", "ray")]
)
def test_each_imports_its_own_rules_and_not_the_others(tmp_path, fixture, met, other):
    shutil.copy(FIXTURES / fixture / "bad.yaml", tmp_path)
    assert f"jobs_lint_rules.{met}" in imported_for(tmp_path, met)
    assert imported_for(tmp_path, other) == {f"jobs_lint.kinds.{other}", f"jobs_lint.kinds.{other}.records"}


@pytest.mark.parametrize("deferred", DEFERRED, ids=lambda deferred: deferred.name)
def test_deferred_view_answers_as_its_class_would(deferred):
    views = {base for one in DEFERRED for base in one.imported().__mro__} | set(Workload.__subclasses__())
    assert {view for view in views if deferred.extends(view)} == set(deferred.imported().__mro__)
