"""Which rules, severities and targets hold for each file."""

import os
from collections.abc import Mapping, Sequence
from functools import cached_property, partial
from typing import NamedTuple

from jobs_lint.catalogue import Check, Rule
from jobs_lint.config.loading import mistake
from jobs_lint.config.patterns import Patterns
from jobs_lint.config.selection import Names
from jobs_lint.errors import JobsLintError
from jobs_lint.kinds.registry import Registry
from jobs_lint.problems import Severity
from jobs_lint.syntax.nodes import Node
from jobs_lint.targets import Targets
from jobs_lint.workspace.paths import display_path, relative_path


class Options(NamedTuple):
    """What the caller asks for. It wins over the config file."""

    config: str | None = None
    select: Sequence[str] | None = None
    extend_select: Sequence[str] = ()
    ignore: Sequence[str] = ()
    targets: Mapping[str, str] | None = None
    exclude: Sequence[str] = ()
    cluster: str | None = None


class Profile:
    """The settings for one file."""

    def __init__(self, config: "Config", enabled: set[str], targets: Targets, layers: list[Node]) -> None:
        known, names = config.rules, config.names
        self.known, self.names, self.targets = known, names, targets
        self.cluster_path = config.cluster_path(layers)
        self.other_cluster_paths = tuple(path for path in config.cluster_paths if not _overlap(path, self.cluster_path))
        self.rules = [rule for rule in known if rule.name in enabled]
        self.severities: dict[str, Severity] = {}
        self.settings: dict[str, dict[str, object]] = {}
        for layer in layers:
            # A rule's own entry beats its group's, in whatever order they are written.
            for entry in sorted(layer["severity"].entries, key=lambda entry: -len(names.expand([entry.name]))):
                self.severities |= dict.fromkeys(names.expand([entry.name]), Severity(entry.text))
            for entry in layer["settings"].entries:
                given = {one.name.replace("-", "_"): one.data() for one in entry.entries if one}
                self.settings.setdefault(entry.name, {}).update(given)
        self._checks: dict[type, list[tuple[Rule, Check]]] = {}

    def checks_for(self, view: type) -> list[tuple[Rule, Check]]:
        if view not in self._checks:
            self._checks[view] = [
                (rule, partial(check, **given) if (given := self._given(rule, check)) else check)
                for rule in self.rules
                for visited, check in rule.checks
                if issubclass(view, visited)
            ]
        return self._checks[view]

    def _given(self, rule: Rule, check: Check) -> Mapping[str, object]:
        given = self.settings.get(rule.name, {})
        return {name: value for name, value in given.items() if name in (check.__kwdefaults__ or ())}


class Config:
    """One config file. An absent node stands for having none."""

    def __init__(self, root: Node, rules: Sequence[Rule], registry: Registry, options: Options) -> None:
        self.root, self.options = root, options
        self.folder = os.path.dirname(os.path.abspath(root.source.path or "nowhere"))
        self.rules, self.registry = list(rules), registry
        if root["kinds"].items:
            from jobs_lint.config.kinds import with_declared_kinds  # few configs have any

            self.registry = with_declared_kinds(root["kinds"], registry)
        if root["policies"].items:
            from jobs_lint.config.policies.files import with_policies  # few configs have any

            for name in root["policies"]:
                self.rules = with_policies(self.resolve(name), self.rules, self.registry)
        self.names = Names(self.rules)
        for layer in (root, *root["overrides"]):
            self._check_names(layer)
        self._excluded, self._excluded_by_caller = Patterns(_texts(root["exclude"])), Patterns(options.exclude)
        self._overrides_by_pattern: dict[str, list[int]] = {}
        for index, override in enumerate(root["overrides"]):
            for pattern in _texts(override["paths"]):
                self._overrides_by_pattern.setdefault(pattern, []).append(index)
        self._overridden = Patterns(self._overrides_by_pattern)
        self._profiles: dict[tuple[Node, ...], Profile] = {}

    def resolve(self, path: Node) -> str:
        return os.path.join(self.folder, path.text)

    @cached_property
    def cluster_paths(self) -> list[str]:
        keys = (layer["cluster"] for layer in (self.root, *self.root["overrides"]))
        return [display_path(self.resolve(key)) for key in keys if key.text]

    def cluster_path(self, layers: list[Node]) -> str:
        """Empty for none, which an override says with `cluster: ""`."""
        if self.options.cluster is not None:
            return self.options.cluster and display_path(self.options.cluster)
        key = next((layer["cluster"] for layer in reversed(layers) if layer["cluster"]), None)
        return display_path(self.resolve(key)) if key and key.text else ""

    def is_of_a_cluster(self, path: str) -> bool:
        return any(_overlap(path, one) for one in (self.cluster_path([]), *self.cluster_paths) if one)

    def excludes(self, path: str) -> bool:
        return bool(self._matching(path, self._excluded) or self._excluded_by_caller.matching(path))

    def profile(self, path: str) -> Profile:
        patterns = self._matching(path, self._overridden)
        indexes = {index for pattern in patterns for index in self._overrides_by_pattern[pattern]}
        overrides = tuple(self.root["overrides"].items[index] for index in sorted(indexes))
        if overrides not in self._profiles:
            self._profiles[overrides] = self._profile(overrides)
        return self._profiles[overrides]

    def _matching(self, path: str, patterns: Patterns) -> list[str]:
        return patterns.matching(relative_path(path, self.folder)) if patterns else []

    def _profile(self, overrides: tuple[Node, ...]) -> Profile:
        layers, options = [self.root, *overrides], self.options
        enabled, targets = {rule.name for rule in self.rules if rule.on_by_default}, Targets()
        for layer in layers:
            select = _texts(layer["select"]) if layer["select"] else None
            enabled = self._choose(enabled, select, _texts(layer["extend-select"]), _texts(layer["ignore"]))
            targets = targets.updated({entry.name: entry.text for entry in layer["target"].entries if entry})
        enabled = self._choose(enabled, options.select, options.extend_select, options.ignore)
        # A path's exemption stands whatever the command line selects.
        allowed = {rule.name for rule in self.rules}
        for one in overrides:
            allowed = self._choose(allowed, None, _texts(one["select"], one["extend-select"]), _texts(one["ignore"]))
        return Profile(self, enabled & allowed, targets.updated(options.targets or {}), layers)

    def _choose(
        self, enabled: set[str], select: Sequence[str] | None, more: Sequence[str], less: Sequence[str]
    ) -> set[str]:
        wanted = [*(select or ()), *more]
        chosen = (enabled if select is None else set()) | self.names.expand(wanted)
        # A rule asked for by name stays on when only its group is ignored.
        return chosen - (self.names.expand(less) - (set(wanted) - set(less)))

    def _check_names(self, layer: Node) -> None:
        names = [(name, name.text) for key in ("select", "extend-select", "ignore") for name in layer[key]]
        for node, name in names + [(entry.key, entry.name) for entry in layer["severity"].entries]:
            if complaint := self.names.complaint_about(name):
                raise mistake(node, complaint)
        for entry in filter(None, layer["target"].entries):
            try:
                Targets().updated({entry.name: entry.text})
            except JobsLintError as error:
                raise mistake(entry, str(error)) from None


def _texts(*lists: Node) -> list[str]:
    return [item.text for listed in lists for item in listed]


def _overlap(one: str, other: str) -> bool:
    """Whether one path is the other, or inside it."""
    return f"{one}/".startswith(f"{other}/") or f"{other}/".startswith(f"{one}/")
