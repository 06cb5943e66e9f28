"""References to a Master that is not there."""

import re
from collections.abc import Iterator

from jobs_lint.kinds.training_operator.frameworks import TFJob
from jobs_lint.kinds.training_operator.hosts import MasterHost
from jobs_lint.kinds.training_operator.jobs import TrainingJob
from jobs_lint.kinds.training_operator.labels import CURRENT_KEYS, JOB_ROLE, REPLICA_TYPE, meaning, operator_labels
from jobs_lint.kinds.training_operator.pytorch import MASTER_VARIABLES, PyTorchJob
from jobs_lint.kinds.training_operator.selectors import Selector
from jobs_lint.kubernetes.pods import Container
from jobs_lint.launch.commands import shell_script, sources_a_file
from jobs_lint.rule import OPERATOR, Node, Problem, Severity, code
from jobs_lint_rules.groups import ELASTIC

# Printing a variable does no harm.
_COMMENT_OR_ECHO = r"""(?<![^\s;&])(?:#[^\n]*|(?:echo|printf) (?:"[^"\n]*"|[^\n;&"])*)"""


@ELASTIC.rule(Severity.ERROR, supersedes=("deprecated-label",))
def missing_master_reference(host: MasterHost) -> Iterator[Problem]:
    """Something refers to the Master of a job that has none.

    Without a Master there is no `JOB-master-0` host and no pod of replica type `master`, and the operator does
    not set `MASTER_ADDR`, `MASTER_PORT`, `RANK` or `WORLD_SIZE`. torchrun sets them for the training script,
    but not for the line that starts it. From training-operator 1.8, `job-role=master` matches worker 0.
    """
    if (job := host.job) and job.lacks("Master") and not host.has_own_service:
        message = f"there is no host {code(host.job_name + '-master-0')}, because the job has no Master"
        related = {} if job is host.owner else {job.replica_map: "its replicas"}
        yield Problem(host.node, message, f"use {code(host.job_name + '-worker-0')}", related)


@missing_master_reference.also
def _in_variable(job: PyTorchJob) -> Iterator[Problem]:
    if not job.lacks("Master"):
        return
    for container in (container for pod in job.pods for container in pod.all_containers):
        for name, place in _variables_read(container, MASTER_VARIABLES):
            advice = "remove the flag: torchrun reads elasticPolicy" if job.elastic_policy else "add a Master"
            yield Problem(place, f"{code(name)} is not set, because the job has no Master", f"{advice}, or define it")


def _variables_read(container: Container, names: tuple[str, ...]) -> Iterator[tuple[str, Node]]:
    words = container.words
    values = [one for one in (*words, *(item["value"] for item in container.env)) if "$" in one.text]
    if not values:
        return
    script = shell_script(words)
    live = re.sub(_COMMENT_OR_ECHO, "", script.text) if script else ""
    for name in (name for name in names if not container.may_define(name)):
        for word in values:
            if re.search(rf"(?<!\$)\$\({name}\)", live if word is script else word.text):
                yield name, word.part(name)
        # In a template, `$RANK` may be filled in before the shell sees it.
        if script and not container.resource.context.document.templated and _shell_reads(live, name):
            yield name, script.part(name)


def _shell_reads(script: str, name: str) -> bool:
    is_given = rf"""\b{name}:?=(?!"?\$\{{?{name}\b[^:-])|\b(?:for|read) {name}\b|(?:\[|test) -[nz] "?\$\{{?{name}"""
    if name not in script or "<<" in script or sources_a_file(script) or re.search(is_given, script):
        return False
    # Single quotes keep a variable for a child process.
    return bool(re.search(rf"(?<!\\)\$(?:{name}\b|\{{{name}\}})", re.sub("'[^']*'", "", script)))


@missing_master_reference.also
def _in_selector(selector: Selector) -> Iterator[Problem]:
    for term in selector.terms:
        key = meaning(term.key)
        if key not in (REPLICA_TYPE, JOB_ROLE) or not term.requires or term.texts != ["master"]:
            continue
        job = selector.job
        if not job or "Master" not in job.roles or not job.lacks("Master"):
            continue
        if _is_in_use(term.key, job) and not _has_master_label(job, term.key) and not selector.is_set_by_hand(term):
            place = term.values[0] if term.values and term.key == key else term.node
            message = f"the {job.kind} has no Master, so no pod has {term.key}=master"
            advice = "select replica-type `worker` with replica-index `0`"
            target = OPERATOR if key == JOB_ROLE else ""
            yield Problem(place, message, advice, {job.replica_map: "its replicas"}, target=target)


def _is_in_use(key: str, job: TrainingJob) -> bool:
    """A key that the operator no longer sets is `deprecated-label`."""
    if key in CURRENT_KEYS:
        return True
    sets_old_keys = any("replica-type" in operator_labels(replica) for replica in job.all_replicas)
    return sets_old_keys and (key == "replica-type" or (key == "job-role" and not isinstance(job, TFJob)))


def _has_master_label(job: TrainingJob, key: str) -> bool:
    return any(operator_labels(replica).get(key) == "master" for replica in job.all_replicas)
