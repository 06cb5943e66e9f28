"""A Helm chart, and its render with one values file."""

import json
import os
import re
from collections.abc import Collection
from functools import cached_property
from typing import NamedTuple

from jobs_lint.syntax.nodes import Node
from jobs_lint.syntax.source import Source
from jobs_lint.workspace.paths import display_path, git_root, is_within
from jobs_lint.workspace.renders import programs
from jobs_lint.workspace.renders.base import Render, first_root, source_of

CHART_FILE = "Chart.yaml"
_REMOTE_SCHEMA = r'"\$(?:ref|dynamicRef)"\s*:\s*"\w+:'


class Chart:
    def __init__(self, folder: str) -> None:
        self.folder, self.path = folder, display_path(os.path.join(folder, CHART_FILE))

    @cached_property
    def description(self) -> Node:
        return first_root(source_of(self.path))

    @cached_property
    def defaults(self) -> Node:
        return first_root(source_of(display_path(os.path.join(self.folder, "values.yaml"))))

    @cached_property
    def files(self) -> list[str]:
        """With those of a subchart that is a link to a folder of the repository."""
        found, entered = [], set()
        for folder, folders, names in os.walk(self.folder, followlinks=True):
            if (real := os.path.realpath(folder)) in entered or not is_within(folder, self._top):
                folders.clear()
                found.append(display_path(folder))
                continue
            entered.add(real)
            folders[:] = sorted(name for name in folders if name != ".git")
            found += (display_path(os.path.join(folder, name)) for name in sorted(names))
        return found

    @cached_property
    def templates(self) -> dict[str, Source]:
        """By their path, a subchart's too."""
        inside = len(self.path) - len(CHART_FILE)
        return {path: source_of(path) for path in self.files if "/templates/" in f"/{path[inside:]}"}

    @cached_property
    def includable(self) -> list[Source]:
        """What a template may print besides itself: the helpers, and scripts."""
        helpers = [source for path, source in self.templates.items() if "/_" in path]
        return helpers + [source_of(path) for path in self.files if path.endswith((".sh", ".bash"))]

    def template(self, printed_name: str) -> Source | None:
        """helm calls it `CHART/templates/job.yaml`, whatever the folder's name. One in an archive is None."""
        inside = printed_name.partition("/")[2]
        if not inside.startswith("charts/"):
            return self.templates.get(display_path(os.path.join(self.folder, inside)))
        inside = inside.removeprefix("charts/")
        subchart = self._subchart(inside.partition("/")[0])
        return subchart.template(inside) if subchart else None

    def _subchart(self, alias: str) -> "Chart | None":
        aliased = (one["name"].text for one in self.description["dependencies"] if one["alias"].text == alias)
        name = next(aliased, alias)
        return next((chart for chart in self._subcharts if chart.description["name"].text == name), None)

    @cached_property
    def _subcharts(self) -> list["Chart"]:
        home = display_path(os.path.join(self.folder, "charts"))
        folders = (os.path.dirname(path) for path in self.files if os.path.basename(path) == CHART_FILE)
        return [Chart(folder) for folder in folders if os.path.dirname(folder) == home]

    @cached_property
    def obstacle(self) -> str | None:
        for path in self.files:
            if not is_within(path, self._top):
                return f"{path} is a link that leaves the repository"
            if path.endswith("values.schema.json") and re.search(_REMOTE_SCHEMA, source_of(path).text):
                return f"{path} refers to a schema elsewhere"
        return None

    @cached_property
    def _top(self) -> str:
        return git_root(self.folder) or self.folder


class Release(NamedTuple):
    name: str = "run"  # short, so that it is not the reason why a name is too long
    namespace: str = ""
    kubernetes: str = ""


class HelmRender(Render):
    program = "helm"

    def __init__(self, chart: Chart, values_path: str | None, release: Release, *, is_listed: bool) -> None:
        self.chart, self.values_path, self.release, self.is_listed = chart, values_path, release, is_listed
        self.path = values_path or chart.path
        self.label = f"{chart.folder} with {values_path or 'its defaults'}"

    @property
    def files(self) -> Collection[str]:
        return [*self.chart.files, self.path]

    @cached_property
    def values(self) -> Node | None:
        return first_root(source_of(self.values_path)) if self.values_path else None

    def output(self, defaults: object = None, values: object = None) -> str:
        """To try something out, pass data to lay over the chart's defaults, or to take the values file's place."""
        if self.chart.obstacle:
            raise programs.NotRendered(self.chart.obstacle)
        layers = {"defaults.json": defaults, "values.json": values}
        files = {name: json.dumps(data, ensure_ascii=False) for name, data in layers.items() if data is not None}
        # helm splits the flag's value at commas, so the file goes to it under another name.
        if self.values_path and values is None:
            files["values.yaml"] = source_of(self.values_path).text
        release = self.release
        flags = [f"--namespace={release.namespace or 'default'}", f"--kube-version={release.kubernetes}"]
        flags += (f"--values={name}" for name in files)
        arguments = ["template", *flags, "--", release.name, os.path.abspath(self.chart.folder)]
        text = programs.run(self.program, arguments, files)
        return _in_namespace(text, release.namespace) if release.namespace else text


def _in_namespace(text: str, namespace: str) -> str:
    """`helm install` puts each object that names no namespace in the release's."""
    without_one = r"(?m)^metadata:\n(?!(?: .*\n)*?  namespace:)(?=  \w)"
    return re.sub(without_one, lambda found: f"{found[0]}  namespace: {json.dumps(namespace)}\n", text)
