"""Reads tests/rules/values/<rule>.yaml: good and bad values, each to be put into a clean manifest.

A file is a list of trees. A key in a tree is a path, like `ports.0.name`, where `a|b` tries both fields. The
outermost path begins with a name from manifests.yaml, or with `pod` or `container`. Four keys are no paths:

- `good`, `bad`: the values to put here. A mapping is merged into what is there, and null removes a field.
- `with`: a value to put here first, for all the cases at and below this place.
- `release`: the targets for those cases.

In a value, `a{63}` is 63 times `a`, `$X` is unknown, and `$NULL` is a null that is written out. An item or key
`$MORE` is a template that adds to its list or mapping.
"""

import itertools
import json
import posixpath
import re
from functools import cache
from pathlib import Path
from typing import NamedTuple

from ruamel.yaml import YAML

from tests.support import check

FOLDER = Path(__file__).parent / "rules" / "values"
RULES = sorted(path.stem for path in FOLDER.glob("*.yaml") if path.stem != "manifests")

_POD = ("pytorchjob", "spec", "pytorchReplicaSpecs", "Worker", "template", "spec")
_SHORTCUTS = {"pod": _POD, "container": (*_POD, "containers", 0)}


class Case(NamedTuple):
    rule: str
    title: str = ""  # the path as the file has it
    path: tuple = ()
    manifests: dict | None = None
    release: dict | None = None
    value: object = None
    is_bad: bool = False

    def __str__(self):
        return f"{'.'.join(map(str, self.path))}: {self.shown}"

    @property
    def shown(self):
        return json.dumps(self.value)

    @property
    def heading(self):
        return self.title + "".join(f" ({name} {release})" for name, release in (self.release or {}).items())

    @property
    def manifest(self):
        return _put(self.manifests, self.path, self.value)[self.path[0]]

    @property
    def lines(self):
        """Each line of the manifest, with the path of what is written on it."""
        return list(_lines(self.manifest, self.path[:1]))

    def findings(self):
        text = "".join(f"{line}\n" for _, line in self.lines)
        # With `schema` on, a slip in a case is a finding.
        result = check(text, select=[self.rule, "schema"], targets=self.release)
        assert result.checked, self
        return result.findings

    def described(self, finding):
        """All that a user sees of a finding. Its place is a path from the value, and the text that is underlined."""
        path, line = self.lines[finding.line - 1]
        underlined = _shorten(line[finding.column - 1 : finding.end_column - 1])
        rule = "" if finding.rule == self.rule else f" {finding.rule}"
        parts = [f"{self._way_to(path)} [{underlined}] {finding.severity}{rule}: {_shorten(finding.message)}"]
        parts += [f"help: {finding.help}"]
        parts += [f"see {self._way_to(self.lines[one.line - 1][0])}: {one.message}" for one in finding.related]
        parts += [f"{finding.fix} fix"] if finding.fix else []
        return "  " + "\n    ".join(parts) + "\n"

    def _way_to(self, path):
        there, here = ("/" + "/".join(map(str, steps)) for steps in (path, self.path))
        return _shorten(posixpath.relpath(there, here))


@cache
def cases(rule):
    start = Case(rule, manifests=_load("manifests"))
    return [case for tree in _load(rule) for case in _cases(tree, start)]


def _load(name):
    return YAML(typ="safe").load(FOLDER / f"{name}.yaml")


def _cases(tree, place):
    if "release" in tree:
        place = place._replace(release=tree["release"])
    if "with" in tree:
        place = place._replace(manifests=_put(place.manifests, place.path, tree["with"]))
    for key, below in tree.items():
        if key in ("good", "bad"):
            yield from (place._replace(value=value, is_bad=key == "bad") for value in below)
        elif key not in ("with", "release"):
            for steps in _paths(str(key)):
                title = f"{place.title}.{key}".lstrip(".")
                yield from _cases(below, place._replace(title=title, path=place.path + steps))


def _paths(key):
    for steps in itertools.product(*(step.split("|") for step in key.split("."))):
        first, *rest = (int(step) if step.isdigit() else step for step in steps)
        yield (*_SHORTCUTS.get(first, (first,)), *rest)


def _put(old, path, value):
    """A copy of `old` with the value at the path."""
    if not path:
        return _merge(old, value)
    step, *rest = path
    if isinstance(step, int):
        items = old or []
        return [*items[:step], _put(items[step] if step < len(items) else None, rest, value), *items[step + 1 :]]
    fields = dict(old or {})
    fields[step] = _put(fields.get(step), rest, value)
    if fields[step] is None:
        del fields[step]
    return fields


def _merge(old, new):
    if isinstance(new, str):
        return _lengthen(new)
    if isinstance(new, list):
        return [_merge(None, item) for item in new]
    if not isinstance(new, dict):
        return new
    merged = old if isinstance(old, dict) else {}
    for name, value in new.items():
        merged = _put(merged, [_lengthen(name)], value)
    return merged


def _lengthen(text):
    return re.sub(r"(.)\{(\d+)\}", lambda found: found[1] * int(found[2]), text)


def _shorten(text):
    return re.sub(r"(.)\1{11,}", lambda found: f"{found[1]}{{{len(found[0])}}}", text)


def _lines(collection, path, indent=""):
    """Block YAML with one key or item on a line, so that a line tells the path."""
    is_list = isinstance(collection, list)
    for step, value in enumerate(collection) if is_list else collection.items():
        start = f"{indent}-" if is_list else f"{indent}{step}:"
        if "$MORE" in (step, value):
            yield path, indent + "{{ toYaml .Values.more }}"
        elif value and isinstance(value, list | dict):
            yield (*path, step), start
            yield from _lines(value, (*path, step), indent + "  ")
        else:
            yield (*path, step), f"{start} {json.dumps(None if value == '$NULL' else value)}"
