"""Helpers that many tests share."""

import re
import subprocess
import textwrap
from pathlib import Path
from typing import NamedTuple

from jobs_lint import lint_text
from jobs_lint.config.settings import Options
from jobs_lint.engine.linter import Linter, Plan
from jobs_lint.syntax.source import Source
from jobs_lint_rules import all_rules

ROOT = Path(__file__).parent.parent
FIXTURES = ROOT / "fixtures"


class Fixture(NamedTuple):
    path: Path

    def __str__(self):
        return f"{self.rule}/{self.path.stem}"

    @property
    def rule(self):
        return self.path.parent.name

    @property
    def text(self):
        return re.sub(r"  # expect: \w+", "", self.path.read_text())

    @property
    def expected(self):
        marks = (re.search(r"# expect: (\w+)", line) for line in self.path.read_text().split("\n"))
        return [(number, mark[1], self.rule) for number, mark in enumerate(marks, 1) if mark]

    @property
    def options(self):
        config = self.path.with_name(".jobs-lint.yaml")
        targets = dict(re.findall(r"# args: --target (\S+)=(\S+)", self.text))
        return {"extend_select": [self.rule], "targets": targets, "config": str(config) if config.exists() else None}


RULE_FIXTURES = [
    Fixture(path)
    for rule in all_rules()
    if rule.group != "render"  # these are values for fixtures/chart, and need helm
    for prefix in ("bad", "good")
    for path in sorted(FIXTURES.glob(f"{rule.name}/{prefix}*.yaml"))
]


def job(container="", *, spec="", pod="", name="resnet"):
    """A clean PyTorchJob, with extra lines in its container (from line 14), its spec or its pod."""

    def lines(text, indent):
        return textwrap.indent(textwrap.dedent(text).strip("\n") + "\n", " " * indent) if text else ""

    return (
        f"apiVersion: kubeflow.org/v1\nkind: PyTorchJob\nmetadata:\n  name: {name}\nspec:\n"
        "  pytorchReplicaSpecs:\n    Worker:\n      replicas: 1\n      template:\n        spec:\n"
        "          containers:\n            - name: pytorch\n              image: example.com/train:1.0\n"
        f"{lines(container, 14)}{lines(pod, 10)}{lines(spec, 2)}"
    )


BAD_JOB = job("imagePullPolicy: always")


def service(**selector):
    labels = "".join(f"    {key.replace('_', '-')}: {value}\n" for key, value in selector.items())
    return f"apiVersion: v1\nkind: Service\nmetadata:\n  name: dashboard\nspec:\n  selector:\n{labels}"


def check(text, **options):
    result = lint_text(text, **options)
    assert result.failures == []
    return result


def found(text, **options):
    """The line and rule of each finding."""
    return [(finding.line, finding.rule) for finding in check(text, **options).findings]


def fixed(text, **options):
    linter = Linter(Plan(all_rules, Options(**options), []))
    return linter.fix(Source("job.yaml", text), unsafe=True)[0].text


def described(finding):
    """All that a user sees of a finding, as the lines of a pin."""
    place = f"{finding.line}:{finding.column}-{finding.end_line}:{finding.end_column}"
    lines = [f"{place} {finding.severity}: {finding.message}", f"help: {finding.help}"]
    lines += [f"see {one.line}:{one.column}: {one.message}" for one in finding.related]
    lines += [f"{finding.fix} fix"] if finding.fix else []
    return "\n  ".join(lines) + "\n"


def run_git(*arguments):
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.com", "-c", "commit.gpgsign=false"]
    return subprocess.run(["git", *identity, *arguments], check=True, capture_output=True, text=True).stdout


def commit():
    run_git("add", "--all")
    run_git("commit", "--allow-empty", "--message", "Change")
