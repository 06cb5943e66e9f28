"""Selectors that use today's label keys in ways that cannot work."""

from collections.abc import Iterator

from jobs_lint.kinds.trainer.jobs import TrainJob
from jobs_lint.kinds.training_operator.labels import (
    ALL_ROLES,
    CURRENT_KEYS,
    JOB_NAME,
    JOB_ROLE,
    OPERATOR_NAME,
    OPERATOR_NAMES,
    PREFIX,
    REPLICA_INDEX,
    REPLICA_TYPE,
    operator_labels,
)
from jobs_lint.kinds.training_operator.selectors import Selector
from jobs_lint.kubernetes.selectors import Term
from jobs_lint.rule import OPERATOR, Problem, Severity, closest, code, suggest
from jobs_lint.views.numbers import is_count
from jobs_lint_rules.groups import LABELS

# What each key can be on the pods of any job at all.
_ANY_JOB = {REPLICA_TYPE: sorted(ALL_ROLES), JOB_ROLE: ["master", "launcher", "worker"], OPERATOR_NAME: OPERATOR_NAMES}


@LABELS.rule(Severity.ERROR)
def unmatchable_selector(selector: Selector) -> Iterator[Problem]:
    """A selector uses the operator's keys with a value that no pod gets.

    Label values are lower case, so `replica-type: Worker` matches nothing. Only a v2beta1 MPIJob has
    `job-role: worker`, and it has no `replica-type`. A TrainJob's pods have JobSet's labels instead.
    """
    for term in selector.terms:
        if term.key.startswith(PREFIX) and term.requires:
            problem = _unmatched(selector, term)
            if problem and not selector.is_set_by_hand(term):
                yield problem


def _unmatched(selector: Selector, term: Term) -> Problem | None:
    job, key = selector.job, term.key
    if key not in CURRENT_KEYS:
        name = closest(key.removeprefix(PREFIX), (one.removeprefix(PREFIX) for one in CURRENT_KEYS), cutoff=0.8)
        return Problem(term.node, f"no pod has label {code(key)}", f"use {code(PREFIX + name)}") if name else None
    if job and job.all_replicas and JOB_NAME not in operator_labels(job.all_replicas[0]):
        message = f"{selector.targets.label(OPERATOR)} does not yet set {code(key)} on a {job.kind}'s pods"
        return Problem(term.node, message, "use that release's key, or upgrade the operator")
    if not term.texts:
        return None
    place, shown = term.values[0] if term.values else term.node, code(term.texts[0])
    if key == JOB_NAME:
        if not selector.jobs.may_exist and selector.neighbours.named(TrainJob, term.texts[0]).first:
            return Problem(
                term.node,
                f"the pods of TrainJob {shown} do not have this label",
                "use `jobset.sigs.k8s.io/jobset-name`",
            )
        return None
    if key == REPLICA_INDEX:
        return None if any(map(is_count, term.texts)) else Problem(place, f"{shown} is not an index", "use a number")
    possible = list(_ANY_JOB[key])
    if job and job.lists_every_group:
        possible = sorted({value for replica in job.all_replicas if (value := operator_labels(replica).get(key))})
        if term.texts == ["master"] and "Master" in job.roles and key != OPERATOR_NAME:
            return None  # `missing-master-reference`
    if any(text in possible for text in term.texts):
        return None
    owner = f"no pod of the {job.kind}" if job else "no pod"
    other_key = JOB_ROLE if key == REPLICA_TYPE else REPLICA_TYPE
    is_role = key != OPERATOR_NAME and job and term.texts[0] in (role.lower() for role in job.replicas)
    advice = f"use the key {code(other_key)}" if is_role else suggest(term.texts[0], possible) or "remove it"
    return Problem(place, f"{owner} has {key}={term.texts[0]}", advice)
