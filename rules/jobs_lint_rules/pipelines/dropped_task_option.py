"""Options that load without complaint and are then ignored."""

import re
from collections.abc import Iterator

from jobs_lint.kinds.pipelines.compiled import PipelineTask
from jobs_lint.kinds.pipelines.components import Component, ComponentTask
from jobs_lint.rule import BACKEND, COMPONENTS, Node, Problem, Severity, code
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
    for option, outcome in _losses(task):
        severity = Severity.WARNING if option.name == "annotations" else None
        message = f"{_RUNTIMES[task.runtime]} {outcome}"
        yield Problem(option.key, message, _INSTEAD[option.name, task.runtime], severity=severity, target=COMPONENTS)


def _losses(task: ComponentTask) -> Iterator[tuple[Node, str]]:
    options, is_kfp = task.options, task.runtime == "kfp1"
    if options.get("retryStrategy", "maxRetries").value:
        yield options["retryStrategy"], "ignores retryStrategy, so the task is never retried"
    staleness = options.get("cachingStrategy", "maxCacheStaleness").text
    if staleness and not (staleness == "P0D" and _never_caches(task)):
        yield options["cachingStrategy"], "ignores this cachingStrategy, so cached results are reused"
    for settings in (options["kubernetesOptions"], task.node["kubernetesOptions"]):
        if settings and (is_kfp or any(node.value is not None for node in settings.walk())):
            yield settings, "refuses kubernetesOptions" if is_kfp else "ignores kubernetesOptions"
    enabled = task.node["isEnabled"]
    if is_kfp and enabled and enabled.value is not True and enabled.text.lower() != "true":
        yield enabled, "ignores isEnabled, so the task always runs"
    annotations = task.node["annotations"]
    if (is_kfp or task.subgraph) and not all(key.startswith(_COSMETIC) for key in annotations.fields):
        # On a top-level task, Tangle keeps annotations as a record of the run.
        if task.node.name not in ("", "rootTask") or any("/launchers/" in key for key in annotations.fields):
            yield annotations, "drops these annotations, so they never reach a pod"


def _never_caches(task: ComponentTask) -> bool:
    """Whether caching is off, in a way that the runtime honours, on this leaf or on every leaf below it."""
    if task.component and task.subgraph:
        return all(map(_never_caches, task.component.tasks))
    if task.runtime == "tangle":
        return task.options.get("cachingStrategy", "maxCacheStaleness").text == "P0D"
    return bool(task.component and task.component.volatile.text == "true")


@dropped_task_option.also
def _graph_metadata(component: Component) -> Iterator[Problem]:
    metadata = component.node["metadata"]
    if not component.graph:
        return
    asking = [entry for entry in metadata["annotations"].entries if re.search(_ASKS_FOR_BEHAVIOUR, entry.name)]
    if component.volatile.text.lower() == "true" and not all(map(_never_caches, component.tasks)):
        asking.append(component.volatile)
    for entry in [*asking, *([metadata["labels"]] if metadata["labels"].fields else [])]:
        message = f"{code(entry.name)} on a graph does not reach its tasks"
        yield Problem(entry.key, message, "set it on each leaf", severity=Severity.WARNING)


@dropped_task_option.also
def _in_compiled_pipeline(task: PipelineTask) -> Iterator[Problem]:
    if not task.component:
        return
    node, backend = task.node, task.targets.kfp_backend
    name = task.targets.label(BACKEND)
    if (retry := node["retryPolicy"])["maxRetryCount"].text not in ("", "0"):
        is_nested = task.subgraph or not task.parent.is_root
        if task.is_importer:
            yield Problem(retry, "an importer is never retried", "remove `set_retry`", severity=Severity.WARNING)
        elif (is_nested and backend < (2, 14)) or backend[:2] < (2, 4) or backend == (2, 4, 0):
            where = (
                "on a nested pipeline"
                if task.subgraph
                else "inside a nested pipeline or group"
                if is_nested
                else "here"
            )
            advice = f"`set_retry` works here from backend {'2.14' if is_nested else '2.4.1'}"
            yield Problem(retry, f"{name} ignores retries {where}", advice, target=BACKEND)
    if not task.subgraph:
        if (key := node.get("cachingOptions", "cacheKey")).text and backend >= (2, 4):
            yield Problem(
                key,
                f"{name} ignores cacheKey",
                "remove `cache_key` from `set_caching_options`",
                severity=Severity.WARNING,
            )
        return
    caching = node["cachingOptions"]
    is_off = caching and (caching["enableCache"].absent or caching["enableCache"].value is False)
    if is_off and id(task.component) in task.pipeline.caching_components:
        message = "caching is off on this nested pipeline, but the tasks inside it still use the cache"
        yield Problem(caching, message, "call `set_caching_options(False)` on each task inside it")
    if backend < (2, 4):
        if (limit := node.get("iteratorPolicy", "parallelismLimit")).text not in ("", "0"):
            yield Problem(
                limit.key, f"{name} ignores a loop's parallelism", "`dsl.ParallelFor(parallelism=…)` needs 2.4"
            )
    if (strategy := node.get("triggerPolicy", "strategy")).text == "ALL_UPSTREAM_TASKS_COMPLETED":
        advice = "call `ignore_upstream_failure` on a container task"
        if backend < (2, 4):
            yield Problem(strategy, f"{name} ignores this strategy on a nested pipeline", advice)
        elif not task.upstream:
            yield Problem(strategy, "with this strategy and no upstream task, a nested pipeline never runs", advice)
