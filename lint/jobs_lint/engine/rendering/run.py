"""Runs the renders side by side, and joins their results to that of the files as they are written."""

from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from threading import Lock

from jobs_lint.engine.inputs import Input
from jobs_lint.engine.linter import Linter
from jobs_lint.engine.rendering.checking import RenderCheck
from jobs_lint.engine.rendering.choosing import renders_for
from jobs_lint.engine.rendering.placing import Places
from jobs_lint.engine.workers import cores
from jobs_lint.results import Finding, Result, place_of
from jobs_lint.syntax.source import Source
from jobs_lint.workspace.renders import programs
from jobs_lint.workspace.renders.base import Render
from jobs_lint.workspace.renders.charts import Chart, HelmRender


def with_renders(written: Result, linter: Linter, inputs: Sequence[Input], jobs: int) -> Result:
    """The written files stay checked, for their fixes and for the branches that no render takes."""
    renders = renders_for({one.path for one in inputs if one.data is None and not one.obstacle}, linter)
    for program in {render.program for render in renders}:
        programs.locate(program)
    places = Places(linter)
    checks = _side_by_side(renders, linter, places, jobs)
    with_values = {one.chart for one in renders if isinstance(one, HelmRender) and one.values_path}
    for check in checks:
        if check.needs_values and _is_unlisted_of(check.render, with_values):  # which is no news where it gets some
            check.result.skipped = []

    rendered_templates = set().union(*(check.templates for check in checks))
    written.checked = [entry for entry in written.checked if entry.path not in rendered_templates]
    written.findings = [one for one in written.findings if (one.path, one.line, one.column) not in places.used_comments]
    parts = [*(check.result for check in checks), places.account()]
    result = Result([written, *parts])
    from_renders = (finding for part in parts for finding in part.findings)
    result.findings = sorted([*written.findings, *_each_fault_once(from_renders, written.findings)], key=place_of)
    return result


def _side_by_side(renders: list[Render], linter: Linter, places: Places, jobs: int) -> list[RenderCheck]:
    """Threads are enough, since the time goes in waiting for helm and kustomize."""
    one_at_a_time = Lock()

    def check(source: Source) -> Result:
        with one_at_a_time:
            return linter.check_output(source)

    pool = ThreadPoolExecutor(jobs or cores())
    try:
        return list(pool.map(RenderCheck.run, [RenderCheck(render, check, places) for render in renders]))
    finally:
        pool.shutdown(cancel_futures=True)


def _is_unlisted_of(render: Render, charts: set[Chart]) -> bool:
    return isinstance(render, HelmRender) and not render.is_listed and render.chart in charts


def _each_fault_once(findings: Iterable[Finding], written: list[Finding]) -> Iterator[Finding]:
    """However many runs or roles share its line."""
    lines = {(one.path, one.line, one.rule) for one in written}
    seen = set()
    for one in findings:
        fault = (one.path, one.line, one.column, one.rule, one.field.rpartition(".")[2])
        if fault not in seen and (one.path, one.line, one.rule) not in lines:
            seen.add(fault)
            yield one
