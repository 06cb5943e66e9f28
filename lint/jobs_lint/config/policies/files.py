"""Reads a file of policies, and makes each a rule."""

import re
from collections.abc import Iterator, Sequence

from jobs_lint.catalogue import Catalogue, Rule
from jobs_lint.config.loading import load, mistake
from jobs_lint.config.policies.schemas import schema_check
from jobs_lint.config.reserved import RESERVED_NAMES
from jobs_lint.errors import JobsLintError
from jobs_lint.kinds.registry import Registry
from jobs_lint.kubernetes.pods import Container, Pod
from jobs_lint.kubernetes.workloads import Workload
from jobs_lint.problems import Problem, Severity
from jobs_lint.syntax.nodes import Node
from jobs_lint.views.base import View
from jobs_lint.wording import code, suggest

GROUP = Catalogue().group("custom")
_VISITED: dict[str, type[View]] = {"job": Workload, "pod": Pod, "container": Container}


def with_policies(path: str, rules: Sequence[Rule], registry: Registry) -> list[Rule]:
    """The rules and a file's policies. A policy takes the place of a built-in rule that came later with its name."""
    root = load(path, "policy")
    if not root:
        raise JobsLintError(f"{path} holds no `policies` list")
    by_name = {rule.name: rule for rule in rules}
    for entry in root["policies"]:
        name = entry["name"]
        if not re.fullmatch(r"[a-z][a-z0-9-]*", name.text):
            raise mistake(name, f"{code(name.text)} cannot name a rule: use lower-case letters, digits and dashes")
        replaced = by_name.pop(name.text, None)
        if name.text in RESERVED_NAMES or (replaced and replaced.group == GROUP.name):
            raise mistake(name, f"a rule or group is already called {code(name.text)}")
        _check_kinds(entry.get("match", "kinds"), registry.job_labels)
        by_name[name.text] = _rule(entry)
    return list(by_name.values())


def _check_kinds(kinds: Node, known: list[str]) -> None:
    for kind in kinds:
        if kind.text not in known:
            raise mistake(kind, f"no kind of job is called {code(kind.text)}; {suggest(kind.text, known)}")


def _rule(entry: Node) -> Rule:
    message, advice = entry["message"].text.strip(), entry["help"].text.strip()
    kinds = {kind.text for kind in entry.get("match", "kinds")}
    problems_in = schema_check(entry, message, advice)

    def check(view: View) -> Iterator[Problem]:
        if not kinds or view.resource.kind in kinds:
            yield from problems_in(view)

    rule = Rule(entry["name"].text, GROUP, Severity(entry["severity"].text or "error"), f"{message}\n\n{advice}")
    rule.checks.append(((_VISITED[entry.get("match", "each").text or "job"],), check))
    return rule
