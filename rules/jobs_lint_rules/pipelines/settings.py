"""Values that are read, and do not have the effect that they seem to."""

import re
from collections.abc import Iterator

from jobs_lint.kinds.pipelines.compiled import PipelineComponent
from jobs_lint.kinds.pipelines.components import Component, ComponentTask
from jobs_lint.rule import BACKEND, COMPONENTS, Node, Problem, Severity, code
from jobs_lint_rules.groups import PIPELINES

_NUMBER = r"\d{1,9}(?:\.\d{1,9})?"
_DATE = f"({_NUMBER}Y)?({_NUMBER}M)?({_NUMBER}W)?({_NUMBER}D)?"
_TIME = f"({_NUMBER}H)?({_NUMBER}M)?({_NUMBER}S)?"
_DURATION = f"P(?!$){_DATE}(T(?!$){_TIME})?"
_BRANCH = r"/(main|master|HEAD|develop|dev|latest|refs/heads/[^/]+)/"
_COMMIT = r"/[0-9a-f]{40}/"
_OLD_RESOURCE_FIELDS = {
    "resourceCpuLimit": "cpuLimit",
    "resourceCpuRequest": "cpuRequest",
    "resourceMemoryLimit": "memoryLimit",
    "resourceMemoryRequest": "memoryRequest",
    "resourceType": "type",
    "resourceCount": "count",
}


@PIPELINES.rule(Severity.WARNING)
def invalid_duration(task: ComponentTask) -> Iterator[Problem]:
    """`maxCacheStaleness` is not an ISO 8601 duration.

    Nothing checks it, and a value that cannot be read does not turn caching off.
    """
    staleness = task.options.get("cachingStrategy", "maxCacheStaleness")
    if staleness.text and not re.fullmatch(_DURATION, staleness.text):
        message = f"{code(staleness.text)} is not an ISO 8601 duration"
        yield Problem(staleness, message, "write it like `P0D`, `P7D` or `PT12H`")


@PIPELINES.rule(Severity.WARNING)
def ineffective_annotation(component: Component) -> Iterator[Problem]:
    """`volatile_component` does not turn caching off.

    Only kfp 1.8 reads it, and only as exactly the string `'true'`.
    """
    volatile = component.volatile
    if not component.container or volatile.text.lower() not in ("true", "yes", "on", "1"):
        return
    if component.runtime != "kfp1":
        advice = "set `P0D` on the task" if component.runtime == "tangle" else "call `set_caching_options(False)`"
        yield Problem(volatile.key, f"{component.runtime} does not read volatile_component", advice, target=COMPONENTS)
    elif volatile.text != "true":
        yield Problem(volatile, f"{code(volatile.text)} leaves caching on", "write exactly `'true'`")


@PIPELINES.rule(Severity.WARNING)
def unpinned_component(task: ComponentTask) -> Iterator[Problem]:
    """A task fetches its component from a branch.

    The component is downloaded each time the pipeline is compiled, so the pipeline changes when the branch does.
    """
    url = task.reference["url"]
    if not all(task.reference[key].absent for key in ("spec", "digest", "text")) or re.search(_COMMIT, url.text):
        return
    if branch := re.search(_BRANCH, url.text):
        yield Problem(url, f"the component follows the branch {code(branch[1])}", "use a commit's hash in the URL")


@PIPELINES.rule(Severity.WARNING)
def ignored_resource_field(component: PipelineComponent) -> Iterator[Problem]:
    """The backend ignores a resource setting in a compiled pipeline.

    Backends up to 2.3 read only the old fields, which some SDK releases (2.10.0, 2.12.0, 2.12.1) do not write.
    An accelerator needs both a type and a count.
    """
    resources = component.executor.get("container", "resources")
    accelerator = resources["accelerator"]
    if component.targets.kfp_backend < (2, 4):
        for entry in (*_new_fields_alone(resources), *_new_fields_alone(accelerator)):
            message = f"{component.targets.label(BACKEND)} ignores {code(entry.name)}"
            yield Problem(entry.key, message, "compile with kfp 2.13 or later, or upgrade the backend to 2.4")
    has_type = _may_be_set(accelerator["type"]) or _may_be_set(accelerator["resourceType"])
    has_count = _may_be_set(accelerator["count"]) or _may_be_set(accelerator["resourceCount"])
    if has_type != has_count:
        lacking, call = ("count", "set_accelerator_limit") if has_type else ("type", "set_accelerator_type")
        message = f"an accelerator with no {lacking} is ignored, so the task gets no GPU"
        yield Problem(accelerator, message, f"call {code(call)} too")


def _new_fields_alone(settings: Node) -> list[Node]:
    return [settings[new] for new, old in _OLD_RESOURCE_FIELDS.items() if settings[new] and settings[old].absent]


def _may_be_set(node: Node) -> bool:
    return node.unknown or node.text not in ("", "0")
