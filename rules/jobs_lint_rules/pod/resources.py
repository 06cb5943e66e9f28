"""Requests and limits."""

from collections.abc import Iterator
from functools import lru_cache

from jobs_lint.kinds.trainer import TrainJob
from jobs_lint.kubernetes.names import is_dns_label, is_qualified_name
from jobs_lint.kubernetes.pods import Container, Pod
from jobs_lint.kubernetes.quantities import parse_quantity, quantity
from jobs_lint.rule import Node, Problem, Put, Severity, code, safe_fix, suggest
from jobs_lint_rules._names import DNS_LABEL
from jobs_lint_rules.groups import POD

_STANDARD = ("cpu", "memory", "ephemeral-storage")
_HUGE_PAGES = "hugepages-"


@lru_cache(maxsize=256)
def _is_extended(name: str) -> bool:
    return "/" in name and "kubernetes.io/" not in name


def _bad_entry(entry: Node) -> Problem | None:
    name, amount = entry.name, quantity(entry)
    if name not in _STANDARD:
        is_named = name.startswith(_HUGE_PAGES) or ("/" in name and not name.startswith("requests."))
        if not (is_named and is_qualified_name(name)):
            advice = "did you mean `nvidia.com/gpu`?" if "gpu" in name.lower() else suggest(name, _STANDARD)
            return Problem(entry.key, f"there is no resource {code(name)}", advice)
    if amount is None:
        return None
    if amount < 0:
        return Problem(entry, f"{name} is negative", "use 0 or more")
    if _is_extended(name) and not amount.is_integer():
        return Problem(entry, f"{name} is {code(entry.text)}, but comes only in whole units", "use a whole number")
    if name.startswith(_HUGE_PAGES):
        page = parse_quantity(name.removeprefix(_HUGE_PAGES))
        if not page or page < 1 or amount % page:
            return Problem(
                entry, f"{code(entry.text)} is not a whole number of {name}", "use a multiple of the page size"
            )
    return None


def _against_limit(request: Node, resources: Node, *, partial: bool) -> Problem | None:
    name, limit = request.name, resources.get("limits", request.name)
    is_exact = name not in _STANDARD and (_is_extended(name) or name.startswith(_HUGE_PAGES))
    if limit.absent and is_exact and not partial:
        fix = safe_fix(Put(resources, ("limits", name), request.integer or request.text)) if request else None
        return Problem(request.key, f"{name} has a request but no limit", "set the same amount under `limits`", fix=fix)
    asked, allowed = quantity(request), quantity(limit)
    if asked is None or allowed is None or asked == allowed or not (is_exact or asked > allowed):
        return None
    relation = "differs from" if is_exact else "is above"
    advice = "make them equal, or give only the limit" if is_exact else "lower the request, or raise the limit"
    return Problem(
        request, f"the {name} request {request.text} {relation} its limit {limit.text}", advice, {limit: "the limit"}
    )


def _problems(resources: Node, *, partial: bool) -> list[Problem]:
    limits, requests = resources["limits"], resources["requests"]
    entries = [entry for entry in (*limits.entries, *requests.entries) if not entry.absent]
    if problems := [problem for problem in map(_bad_entry, entries) if problem]:
        return problems
    names = {entry.name for entry in entries}
    if not (names & {"cpu", "memory"} or limits.open or requests.open or partial):
        for entry in (entry for entry in entries if entry.name.startswith(_HUGE_PAGES)):
            return [Problem(entry.key, "huge pages need a cpu or memory amount beside them", "add `memory`")]
    checked = (
        _against_limit(request, resources, partial=partial) for request in requests.entries if not request.absent
    )
    return [problem for problem in checked if problem]


@POD.rule(Severity.ERROR)
def invalid_resources(container: Container) -> Iterator[Problem]:
    """A container's requests and limits do not fit together.

    The pod is refused. No request may be above its limit. GPUs, EFA devices and huge pages cannot be shared,
    so they need a whole limit, and a request must equal it. The fix adds the missing limit.
    """
    if resources := container.resources:
        yield from _problems(resources, partial=_may_be_completed(container))
        yield from _claim_problems(resources["claims"], container.pod)


def _claim_problems(claims: Node, pod: Pod) -> Iterator[Problem]:
    for claim in claims:
        name, offered = claim["name"], pod.spec["resourceClaims"]
        is_known = not (pod.partial or offered.open) and all(is_dns_label(one["name"].text) for one in offered)
        if name and is_known and all(one["name"].text != name.text for one in offered):
            yield Problem(name, f"the pod has no resource claim {code(name.text)}", "add it under `resourceClaims`")
        elif problem := DNS_LABEL(claim["request"]):
            yield problem


def _may_be_completed(container: Container) -> bool:
    """A TrainJob's request is sound if its runtime has the limit."""
    job = container.resource
    if not isinstance(job, TrainJob):
        return False
    bases = [one for step in job.runtime.trainer_jobs for one in step.pod.containers] if job.runtime else []
    return any(not base.limits[name].absent for base in bases for name in container.requests.fields if "/" in name)


@invalid_resources.also
def _of_the_whole_pod(pod: Pod) -> list[Problem]:
    resources = pod.spec["resources"]
    if not resources:
        return []
    problems = [
        Problem(entry.key, f"{code(entry.name)} cannot be set for a whole pod", "set it on a container")
        for side in resources.entries
        for entry in side.entries
        if entry and entry.name not in ("cpu", "memory") and not entry.name.startswith(_HUGE_PAGES)
    ]
    return problems or _problems(resources, partial=False) or list(_above_the_pod(pod, resources))


def _above_the_pod(pod: Pod, resources: Node) -> Iterator[Problem]:
    for name in ("cpu", "memory"):
        limit = resources.get("limits", name)
        budget = resources.get("requests", name) or limit
        amounts = [quantity(one.requests[name] or one.limits[name]) or 0 for one in pod.containers]
        largest = max((quantity(one.limits[name]) or 0 for one in pod.containers), default=0)
        for place, amount in ((budget, sum(amounts)), (limit, largest)):
            if (allowed := quantity(place)) is not None and round(amount, 6) > allowed:
                yield Problem(place, f"the containers take more {name} than the pod's {place.text}", "raise it")
                break
