"""The config key `kinds`: a team's own kinds of job."""

import re
from collections.abc import Callable, Sequence
from typing import TypeVar

from jobs_lint.config.loading import mistake
from jobs_lint.kinds.declared.counts import Count, parse_count
from jobs_lint.kinds.declared.jobs import Declaration, Pods, record_for
from jobs_lint.kinds.declared.paths import Path, parse_path, repeated_parts
from jobs_lint.kinds.registry import Registry
from jobs_lint.syntax.nodes import Node
from jobs_lint.wording import code

T = TypeVar("T")


def with_declared_kinds(entries: Node, built_in: Registry) -> Registry:
    registry, declared = built_in, set()
    for entry in entries:
        declaration = _declaration(entry)
        if (declaration.group, declaration.kind) in declared:
            raise mistake(entry["kind"], f"{code(declaration.kind)} is declared twice")
        declared.add((declaration.group, declaration.kind))
        namesakes = registry.named(declaration.kind)
        # A later release may come to know the kind itself, and better. The config must go on working then.
        if all(record.group != declaration.group for record in namesakes):
            registry = Registry([*registry.records, record_for(declaration, is_qualified=bool(namesakes))])
    return registry


def _declaration(entry: Node) -> Declaration:
    group, kind = entry["group"], entry["kind"]
    if not re.fullmatch(r"[a-z0-9.-]*", group.text):
        raise mistake(group, f"{code(group.text)} is no API group: write what comes before the `/` of the apiVersion")
    if not re.fullmatch(r"[A-Z][A-Za-z0-9]*", kind.text):
        raise mistake(kind, f"{code(kind.text)} is no kind: write it as the manifests do, like `LeaderWorkerSet`")
    pods = tuple(map(_pods, entry["pods"]))
    volumes = tuple(_parsed(one, parse_path) if "." in one.text else one.text for one in entry["volumes"])
    templates = [path for one in pods for path in one.templates]
    return Declaration(group.text, kind.text, pods, _count(entry["copies"], templates), volumes)


def _pods(entry: Node) -> Pods:
    templates = tuple(_parsed(path, parse_path) for path in entry["template"].items or [entry["template"]])
    return Pods(entry["role"].text, templates, _count(entry["count"], templates))


def _count(node: Node, templates: Sequence[Path]) -> Count:
    count = _parsed(node, parse_count) if node else ()
    needed = {part for factor in count for part in repeated_parts(factor.path)}
    if not all(needed.issubset(repeated_parts(template)) for template in templates):
        raise mistake(node, f"{code(node.text)} has a `[]` that the template's path lacks, so it is not one number")
    return count


def _parsed(node: Node, parse: Callable[[str], T]) -> T:
    try:
        return parse(node.text)
    except ValueError as error:
        raise mistake(node, f"cannot read {code(node.text)}: {error}") from None
