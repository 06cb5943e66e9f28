"""Values that are read, and do not have the effect that they seem to."""

import re
from collections.abc import Iterator

from jobs_lint.kinds.pipelines.compiled import PipelineComponent
from jobs_lint.kinds.pipelines.components import Component, ComponentTask
from jobs_lint.rule import BACKEND, COMPONENTS, Problem, Severity, code
from jobs_lint_rules.groups import PIPELINES


@PIPELINES.rule(Severity.WARNING)
def invalid_duration(task: ComponentTask) -> Iterator[Problem]:
    """`maxCacheStaleness` is not an ISO 8601 duration.

    Nothing checks it, and a value that cannot be read does not turn caching off.
    """
    staleness = task.options.get("cachingStrategy", "maxCacheStaleness")
    number = r"\d{1,9}(?:\.\d{1,9})?"
    duration = rf"P(?!$)({number}Y)?({number}M)?({number}W)?({number}D)?(T(?!$)({number}H)?({number}M)?({number}S)?)?"
    if staleness.text and not re.fullmatch(duration, staleness.text):
        yield Problem(
            staleness, f"{code(staleness.text)} is not an ISO 8601 duration", "write it like `P0D`, `P7D` or `PT12H`"
        )


@PIPELINES.rule(Severity.WARNING)
def ineffective_annotation(component: Component) -> Iterator[Problem]:
    """`volatile_component` does not turn caching off.

    Only kfp 1.8 reads it, and only as exactly the string `'true'`.
    """
    volatile = component.volatile
    if component.container and volatile.text.lower() in ("true", "yes", "on", "1"):
        if component.runtime != "kfp1":
            advice = "set `P0D` on the task" if component.runtime == "tangle" else "call `set_caching_options(False)`"
            yield Problem(
                volatile.key, f"{component.runtime} does not read volatile_component", advice, target=COMPONENTS
            )
        elif volatile.text != "true":
            yield Problem(volatile, f"{code(volatile.text)} leaves caching on", "write exactly `'true'`")


@PIPELINES.rule(Severity.WARNING)
def ignored_resource_field(component: PipelineComponent) -> Iterator[Problem]:
    """The backend ignores a resource setting in a compiled pipeline.

    Backends up to 2.3 read only the old fields, which some SDK releases (2.10.0, 2.12.0, 2.12.1) do not write.
    An accelerator needs both a type and a count.
    """
    resources = component.executor.get("container", "resources")
    accelerator = resources["accelerator"]
    if component.targets.kfp_backend < (2, 4):
        for holder in (resources, accelerator):
            for entry in (entry for entry in holder.entries if entry and re.match("resource[A-Z]", entry.name)):
                if holder[entry.name[8].lower() + entry.name[9:]].absent:
                    message = f"{component.targets.label(BACKEND)} ignores {code(entry.name)}"
                    yield Problem(entry.key, message, "compile with kfp 2.13 or later, or upgrade the backend to 2.4")
    has_type, has_count = (
        any(accelerator[name].unknown or accelerator[name].text not in ("", "0") for name in names)
        for names in (("type", "resourceType"), ("count", "resourceCount"))
    )
    if has_type != has_count:
        call = "set_accelerator_limit" if has_type else "set_accelerator_type"
        message = f"an accelerator with no {'count' if has_type else 'type'} is ignored, so the task gets no GPU"
        yield Problem(accelerator, message, f"call {code(call)} too")
