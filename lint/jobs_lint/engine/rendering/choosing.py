"""Which renders a run needs: those that are made from a file that it was given, and may hold a job."""

import os
from collections.abc import Collection, Iterator
from functools import cache

from jobs_lint.config.renders import listed_charts, listed_kustomizations
from jobs_lint.engine.linter import Linter
from jobs_lint.kinds.registry import Registry
from jobs_lint.kinds.sniffing import Sniffer
from jobs_lint.kubernetes.workloads import Workload
from jobs_lint.targets import dotted
from jobs_lint.workspace.paths import git_root
from jobs_lint.workspace.renders.base import Render, source_of
from jobs_lint.workspace.renders.charts import CHART_FILE, Chart, HelmRender, Release
from jobs_lint.workspace.renders.kustomizations import KustomizeRender, Layer
from jobs_lint.workspace.walking import KUSTOMIZATIONS, walk


def renders_for(given: Collection[str], linter: Linter) -> list[Render]:
    around = sorted(path for path in _files_around(given) if _is_a_top(path) and not linter.configs.excludes(path))
    for path in given:
        linter.configs.for_file(path)  # its config may list renders
    renders = [*_helm_renders(around, linter), *_kustomize_renders(around, linter)]
    wanted = [
        one for one in renders if any(path in given for path in one.files) and not linter.configs.excludes(one.path)
    ]
    has_a_job = cache(lambda path: _job_sniffer(linter.registry(path)).looks_like_ours(source_of(path).text))
    # Nobody lists a chart for nothing, and its job may be in a subchart's archive.
    return [
        one for one in wanted if any(has_a_job(path) or (one.is_listed and path.endswith(".tgz")) for path in one.files)
    ]


@cache
def _job_sniffer(registry: Registry) -> Sniffer:
    return Sniffer([record for record in registry.kinds if record.identity in registry.kinds_of(Workload)], [])


def _is_a_top(path: str) -> bool:
    return os.path.basename(path) in (CHART_FILE, *KUSTOMIZATIONS) and os.path.isfile(path)


def _files_around(given: Collection[str]) -> set[str]:
    """Those of the repositories that hold the given ones. Outside git, the working folder stands in."""
    tops = {git_root(folder) or os.curdir for folder in {os.path.dirname(path) for path in given}}
    return set(given).union(*(walk(top).files for top in tops))


def _helm_renders(paths: list[str], linter: Linter) -> Iterator[HelmRender]:
    chart_in = cache(Chart)
    listed = list(dict.fromkeys(one for config in linter.configs.seen() for one in listed_charts(config)))
    with_listed_defaults = {one.folder for one in listed if one.values_path is None}

    def render(folder: str, values_path: str | None, release: Release, *, is_listed: bool) -> HelmRender:
        chart = chart_in(folder)
        kubernetes = dotted(linter.targets(values_path or chart.path).kubernetes)
        return HelmRender(chart, values_path, release._replace(kubernetes=kubernetes), is_listed=is_listed)

    for folder in (os.path.dirname(path) or "." for path in paths if path.endswith(CHART_FILE)):
        if folder not in with_listed_defaults and _stands_alone(chart_in(folder)):
            yield render(folder, None, Release(), is_listed=False)
    yield from (render(*one, is_listed=True) for one in listed)


def _stands_alone(chart: Chart) -> bool:
    parent, name = os.path.split(os.path.dirname(os.path.abspath(chart.folder)))
    is_subchart = name == "charts" and os.path.isfile(os.path.join(parent, CHART_FILE))
    return not is_subchart and chart.description["type"].text != "library"


def _kustomize_renders(paths: list[str], linter: Linter) -> Iterator[KustomizeRender]:
    listed = dict.fromkeys(path for config in linter.configs.seen() for path in listed_kustomizations(config))
    layers = [Layer(path) for path in paths if not path.endswith(CHART_FILE)]
    included = {path for layer in layers for path in layer.included}
    for layer in layers:
        if layer.path not in included and layer.path not in listed and layer.root["kind"].text != "Component":
            yield KustomizeRender(layer.path, is_listed=False)
    yield from (KustomizeRender(path, is_listed=True) for path in listed)
