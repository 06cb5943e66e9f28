"""Options that load without complaint and are then ignored."""

import re
from collections.abc import Iterator

from jobs_lint.kinds.pipelines.compiled import PipelineTask
from jobs_lint.kinds.pipelines.components import Component, ComponentTask
from jobs_lint.rule import BACKEND, COMPONENTS, Node, Problem, Severity, code, dotted
from jobs_lint_rules.groups import PIPELINES

_RUNTIMES = {"kfp1": "kfp 1.8", "tangle": "Tangle"}
_COSMETIC = ("editor.", "tangleml.com/editor/", "zIndex", "display_name")
_ASKS_FOR_BEHAVIOUR = r"/launchers/|(\.io|kubeflow\.org|amazonaws\.com|google\.com)/"
# What works on each runtime instead.
_INSTEAD = {
    ("retryStrategy", "kfp1"): "call the component from Python with `set_retry`, or add an op transformer",
    ("retryStrategy", "tangle"): "retry inside the program",
    ("cachingStrategy", "kfp1"): "to turn caching off, annotate the leaf component with `volatile_component: 'true'`",
    ("cachingStrategy", "tangle"): "to turn caching off, set exactly `P0D` on each leaf task",
    ("isEnabled", "kfp1"): "wrap the call in `dsl.Condition` in Python",
    ("kubernetesOptions", "kfp1"): "use the op's methods in Python, or an op transformer",
    ("kubernetesOptions", "tangle"): "use the `cloud-pipelines.net/launchers/generic/resources.*` annotations",
    ("annotations", "kfp1"): "put them in the leaf component's `metadata.annotations`",
    ("annotations", "tangle"): "put them on each leaf task",
}


@PIPELINES.rule(Severity.ERROR, supersedes=("unknown-field",))
def dropped_task_option(task: ComponentTask) -> Iterator[Problem]:
    """The target runtime ignores an option on a task.

    kfp 1.8 reads only `componentRef` and `arguments` from the tasks of a graph, so retries, caching and
    conditions are lost without a warning. Tangle honours conditions and `P0D` on leaf tasks, and never retries.
    In a compiled pipeline, caching switched off on a nested pipeline does not reach its tasks, and older
    backends ignore retries there. Lost annotations and graph metadata are warnings. Losses that change nothing,
    such as `maxRetries: 0` or an editor's layout, are not reported.
    """
    if task.runtime == "kfp2":
        return
    yield from _lost_execution_options(task)
    yield from _lost_condition(task)
    yield from _lost_annotations(task)


def _loss(task: ComponentTask, option: Node, outcome: str, severity: Severity | None = None) -> Problem:
    message, advice = f"{_RUNTIMES[task.runtime]} {outcome}", _INSTEAD[option.name, task.runtime]
    return Problem(option.key, message, advice, severity=severity, target=COMPONENTS)


def _lost_execution_options(task: ComponentTask) -> Iterator[Problem]:
    retries, caching = task.options["retryStrategy"], task.options["cachingStrategy"]
    if retries["maxRetries"].value:
        yield _loss(task, retries, "ignores retryStrategy, so the task is never retried")
    staleness = caching["maxCacheStaleness"].text
    if staleness and not (staleness == "P0D" and _never_caches(task)):
        yield _loss(task, caching, "ignores this cachingStrategy, so cached results are reused")
    for settings in filter(None, (task.options["kubernetesOptions"], task.node["kubernetesOptions"])):
        if task.runtime == "kfp1":
            yield _loss(task, settings, "refuses kubernetesOptions")
        elif any(node.value is not None for node in settings.walk()):
            yield _loss(task, settings, "ignores kubernetesOptions")


def _never_caches(task: ComponentTask) -> bool:
    """Whether caching is off, in a way that the runtime honours, on this leaf or on every leaf below it."""
    if task.component and task.subgraph:
        return all(map(_never_caches, task.component.tasks))
    if task.runtime == "tangle":
        return task.options.get("cachingStrategy", "maxCacheStaleness").text == "P0D"
    return bool(task.component and task.component.volatile.text == "true")


def _lost_condition(task: ComponentTask) -> Iterator[Problem]:
    enabled = task.node["isEnabled"]
    is_always_on = enabled.value is True or enabled.text.lower() == "true"
    if task.runtime == "kfp1" and enabled and not is_always_on:
        yield _loss(task, enabled, "ignores isEnabled, so the task always runs")


def _lost_annotations(task: ComponentTask) -> Iterator[Problem]:
    annotations = task.node["annotations"]
    if task.runtime == "tangle" and not task.subgraph:
        return
    if all(key.startswith(_COSMETIC) for key in annotations.fields):
        return
    # On a top-level task, Tangle keeps annotations as a record of the run.
    if task.node.name in ("", "rootTask") and not any("/launchers/" in key for key in annotations.fields):
        return
    yield _loss(task, annotations, "drops these annotations, so they never reach a pod", Severity.WARNING)


@dropped_task_option.also
def _graph_metadata(component: Component) -> Iterator[Problem]:
    if not component.graph:
        return
    metadata = component.node["metadata"]
    lost = [entry for entry in metadata["annotations"].entries if re.search(_ASKS_FOR_BEHAVIOUR, entry.name)]
    if component.volatile.text.lower() == "true" and not all(map(_never_caches, component.tasks)):
        lost.append(component.volatile)
    if metadata["labels"].fields:
        lost.append(metadata["labels"])
    for entry in lost:
        message = f"{code(entry.name)} on a graph does not reach its tasks"
        yield Problem(entry.key, message, _home_of_metadata(entry, component), severity=Severity.WARNING)


def _home_of_metadata(entry: Node, component: Component) -> str:
    if component.runtime == "kfp1":
        return "put it in the `metadata` of each leaf component"
    if entry.name == "volatile_component":
        return _INSTEAD["cachingStrategy", "tangle"]
    if entry.name == "labels":
        return "remove them: Tangle reads no component's labels"
    return "put it in the `annotations` of each leaf task"


@dropped_task_option.also
def _in_compiled_pipeline(task: PipelineTask) -> Iterator[Problem]:
    if not task.component:
        return
    yield from _lost_retries(task)
    if task.subgraph:
        yield from _lost_caching_switch(task)
        yield from _lost_parallelism(task)
        yield from _lost_strategy(task)
    else:
        yield from _lost_cache_key(task)


def _lost_retries(task: PipelineTask) -> Iterator[Problem]:
    retry = task.node["retryPolicy"]
    if retry["maxRetryCount"].text in ("", "0"):
        return
    if task.is_importer:
        yield Problem(retry, "an importer is never retried", "remove `set_retry`", severity=Severity.WARNING)
        return
    where, since = _retry_support(task)
    # A release with no patch number stands for its last patch.
    backend = task.targets.kfp_backend
    if backend < since[: len(backend)]:
        message = f"{task.targets.label(BACKEND)} ignores retries {where}"
        yield Problem(retry, message, f"`set_retry` works here from backend {dotted(since)}", target=BACKEND)


def _retry_support(task: PipelineTask) -> tuple[str, tuple[int, ...]]:
    """Where a task stands, and the first backend that retries one there."""
    if task.subgraph:
        return "on a nested pipeline", (2, 14)
    if not task.parent.is_root:
        return "inside a nested pipeline or group", (2, 14)
    return "here", (2, 4, 1)


def _lost_cache_key(task: PipelineTask) -> Iterator[Problem]:
    # A backend before 2.4 does not have the field, so there it has no text.
    if (key := task.node.get("cachingOptions", "cacheKey")).text:
        message = f"{task.targets.label(BACKEND)} ignores cacheKey"
        yield Problem(key, message, "remove `cache_key` from `set_caching_options`", severity=Severity.WARNING)


def _lost_caching_switch(task: PipelineTask) -> Iterator[Problem]:
    caching = task.node["cachingOptions"]
    is_off = caching["enableCache"].absent or caching["enableCache"].value is False
    if caching and is_off and id(task.component) in task.pipeline.caching_components:
        message = "caching is off on this nested pipeline, but the tasks inside it still use the cache"
        yield Problem(caching, message, "call `set_caching_options(False)` on each task inside it")


def _lost_parallelism(task: PipelineTask) -> Iterator[Problem]:
    limit = task.node.get("iteratorPolicy", "parallelismLimit")
    if limit.text not in ("", "0") and task.targets.kfp_backend < (2, 4):
        message = f"{task.targets.label(BACKEND)} ignores a loop's parallelism"
        yield Problem(limit.key, message, "`dsl.ParallelFor(parallelism=…)` needs 2.4")


def _lost_strategy(task: PipelineTask) -> Iterator[Problem]:
    strategy = task.node.get("triggerPolicy", "strategy")
    if strategy.text != "ALL_UPSTREAM_TASKS_COMPLETED":
        return
    advice = "call `ignore_upstream_failure` on a container task"
    if task.targets.kfp_backend < (2, 4):
        yield Problem(strategy, f"{task.targets.label(BACKEND)} ignores this strategy on a nested pipeline", advice)
    elif not task.upstream:
        yield Problem(strategy, "with this strategy and no upstream task, a nested pipeline never runs", advice)
