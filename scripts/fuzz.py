"""Fuzzes the reader, the template masking and the rules behind them: `python -m scripts.fuzz`. Needs atheris."""

import importlib
import os
import shutil
import sys
import tempfile
from pathlib import Path

atheris = importlib.import_module("atheris")

with atheris.instrument_imports(include=["jobs_lint", "jobs_lint_rules"]):
    from jobs_lint.config.settings import Options
    from jobs_lint.engine.inputs import Input
    from jobs_lint.engine.linter import Linter, Plan
    from jobs_lint.syntax.masking import mask
    from jobs_lint_rules import all_rules

    all_rules()

FIXTURES = Path(__file__).parents[1] / "fixtures"


def one_input(data: bytes) -> None:
    text = data.decode(errors="replace")
    assert len(mask(text, 0, []).text) == len(text)
    linter.forget_context()
    failures = linter.check(Input("case.yaml", data=text.encode())).failures
    assert not any("a bug in" in failure.reason for failure in failures), failures


# The fuzzer never returns, so its folder stays, and with it any input that failed.
os.chdir(tempfile.mkdtemp(prefix="jobs-lint-fuzz-"))
print(f"working in {os.getcwd()}")
os.mkdir("corpus")
for number, path in enumerate(FIXTURES.rglob("*.yaml")):
    shutil.copy(path, f"corpus/{number}")
Path("tags").write_text(
    "".join(f'"{tag}"\n' for tag in ("{{ x }}", "{{ if a }}", "{{ else }}", "{{ end }}", "<<: *a", "&a "))
)
linter = Linter(Plan(all_rules, Options(select=["all"]), []))
atheris.Setup([*sys.argv, "-dict=tags", "-timeout=5", "corpus"], one_input)
atheris.Fuzz()
