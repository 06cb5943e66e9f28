"""What becomes of a RayJob's entrypoint on its way to the cluster."""

import re
from collections.abc import Iterator

from jobs_lint.kinds.ray.capacity import CPU, GPU, Amount, amounts_in, offered
from jobs_lint.kinds.ray.entrypoints import Entrypoint
from jobs_lint.kinds.ray.groups import RayGroup
from jobs_lint.kinds.ray.jobs import RayJob
from jobs_lint.rule import Problem, Severity, code, listing
from jobs_lint_rules.groups import RAY

_WRAP = "put the whole entrypoint in quotes after `bash -c`, or use `submissionMode: HTTPMode`"


@RAY.rule(Severity.WARNING)
def split_entrypoint(entrypoint: Entrypoint) -> Iterator[Problem]:
    """Only the first command of an entrypoint reaches the cluster.

    In `K8sJobMode` and `SidecarMode` the entrypoint is pasted into the submitter's script, after `ray job submit --`.
    An unquoted `&&`, `;`, `|` or line break ends that command, so the rest runs in the submitter, which has neither
    the GPUs nor the runtime environment. A comment or an operator at the very end breaks that script.
    """
    if (end := entrypoint.early_end) is None:
        return
    place = end.origin.node if end.origin else entrypoint.string
    text = entrypoint.text.outline.strip()
    if end.outline == "#" and "\n" not in text:
        message = "this comment takes in the rest of the submitter's script"
        yield Problem(place, message, "move it out of the string")
    elif text.endswith(end.outline) and text.count(end.outline) == 1:
        yield Problem(place, f"the submitter's script has a `;` after this {code(end.outline)}, and fails", "remove it")
    else:
        where = "the first line" if end.outline in ("\n", "#") else f"this {code(end.outline)}"
        yield Problem(place, f"what follows {where} runs in the submitter's container, and not on the cluster", _WRAP)


@RAY.rule(Severity.ERROR)
def entrypoint_never_fits(job: RayJob) -> Iterator[Problem]:
    """No single pod has what a job's entrypoint reserves.

    `entrypointNumCpus`, `entrypointNumGpus` and `entrypointResources` are for the driver alone, which runs on one
    node. The job stays pending, and fails after 15 minutes. The head counts, and so does an empty group that the
    autoscaler may fill. Tasks and actors ask for their own resources in the code.
    """
    wanted = _reserved(job)
    if not (wanted and job.submits_entrypoint and job.lists_every_group):
        return
    groups = [group for group in job.cluster.groups if not group.largest_count or group.largest_count.value]
    advice = "reserve less for the driver, or give one group larger pods"
    for name, amount in wanted.items():
        offers = [offer for group in groups if (offer := offered(group, name))]
        if len(offers) == len(groups) and (most := max(offers, key=lambda offer: offer.value)).value < amount.value:
            message = f"the entrypoint reserves {amount.value:g} {code(name)}, and no pod has more than {most.value:g}"
            yield Problem(amount.node, message, advice, {most.node: "the most"} if most.value else {})
            return
    if all(_is_too_small(group, wanted) for group in groups):
        first, *others = wanted.values()
        message = f"no one pod has enough of {listing(wanted, 'and')} for the entrypoint"
        yield Problem(first.node, message, advice, {other.node: "also reserved" for other in others})


def _reserved(job: RayJob) -> dict[str, Amount]:
    spec = job.job_spec
    custom = spec["entrypointResources"]
    found = {name: Amount(value, custom) for name, value in (amounts_in(custom.text) or {}).items()}
    for name, node in ((GPU, spec["entrypointNumGpus"]), (CPU, spec["entrypointNumCpus"])):
        if isinstance(node.value, int | float):
            found[name] = Amount(node.value, node)
    return {name: amount for name, amount in found.items() if amount.value > 0}


def _is_too_small(group: RayGroup, wanted: dict[str, Amount]) -> bool:
    return any((offer := offered(group, name)) and offer.value < amount.value for name, amount in wanted.items())


@RAY.rule(Severity.WARNING)
def entrypoint_variable_unset(job: RayJob) -> Iterator[Problem]:
    """An entrypoint reads a variable that only the cluster has.

    In `K8sJobMode` and `SidecarMode` the submitter's shell expands `$NAME` before the command is sent. What the head
    or the runtime environment defines is not set there, so the program gets an empty value. Single quotes after
    `bash -c` keep it for the cluster.
    """
    entrypoint = job.entrypoint
    if not entrypoint or not entrypoint.is_pasted:
        return
    submitter = job.submitter.template.containers[:1] if job.submitter else []
    root = job.runtime_env.root
    for name, place in entrypoint.expanded_variables():
        item = job.cluster.head_variable(name)
        defined = root["env_vars"][name] if root else None
        # The image may have the search paths, and `NAME: ${NAME}` shows that a tool fills it in everywhere.
        is_literal = bool(defined) or bool(item and not item["value"].unknown)
        if is_literal and not re.search(r"PATH$|^HOME$", name) and not any(one.may_define(name) for one in submitter):
            message = f"the submitter's shell expands {code(name)}, which only the cluster has, so it is empty"
            related = {item["name"]: "defined here"} if item else {}
            yield Problem(place, message, "put the entrypoint in single quotes after `bash -c`", related)
