"""A Master where there should be none, and references to one that is not there."""

import re
from collections.abc import Iterator

from jobs_lint.models.base import Known, is_count
from jobs_lint.models.commands import Launcher, shell_script
from jobs_lint.models.flyte import FlyteTask, field
from jobs_lint.models.job import PyTorchJob, Replica, TrainingJob
from jobs_lint.models.labels import JOB_ROLE, REPLICA_TYPE, meaning, operator_labels
from jobs_lint.models.launch import command_of
from jobs_lint.models.pod import Container
from jobs_lint.models.selector import Selector
from jobs_lint.rule import OPERATOR, Fix, Node, Problem, Put, Remove, SetValue, Severity, code, plural, rule, unsafe_fix


@rule(Severity.ERROR)
def master_in_elastic_job(job: PyTorchJob) -> Iterator[Problem]:
    """An elastic job has a Master replica.

    Elastic workers meet through a rendezvous that has `maxReplicas` seats. The operator counts only Workers
    when it defaults that number, yet the Master takes a seat too. If a pod is left without one, it holds its
    GPUs and never trains: an error. With enough seats the job runs, but the Master cannot be scaled away and
    alone decides success: a warning. Flyte drops `masterReplicas` from an elastic task.

    The unsafe fix turns the Master into one more Worker, if their templates are equal.
    """
    master, worker = job.replicas.get("Master"), job.replicas.get("Worker")
    if not (master and job.elastic_policy and job.release >= (1, 4)):
        return
    pods, seats = job.pod_count, _seats(job)
    related = {job.elastic_policy.key: "this makes the job elastic"}
    advice = f"remove Master and set Worker replicas and maxReplicas to {pods.value}" if pods else "remove Master"
    if any(command_of(replica.main_container).launcher is Launcher.PYTHON for replica in job.all_replicas):
        message = "the job has a Master and an elasticPolicy, but does not run torchrun, so it is not elastic"
        yield Problem(
            master.key, message, "remove elasticPolicy, or use torchrun and no Master", related, Severity.WARNING
        )
    elif pods and seats and pods.value > seats.value:
        left_out = "one never trains" if pods.value == seats.value + 1 else f"{pods.value - seats.value} never train"
        message = f"{plural(pods.value, 'pod')} compete for {plural(seats.value, 'rendezvous seat')}, so {left_out}"
        yield Problem(
            master.key,
            message,
            advice,
            related | {seats.node: "the Master is not counted here"},
            fix=_fold(job, master, worker),
        )
    else:
        message = "the Master of this elastic job cannot be scaled away, and alone decides its success"
        advice = "remove Master and add one to the Worker replicas"
        yield Problem(master.key, message, advice, related, Severity.WARNING, _fold(job, master, worker))


def _seats(job: PyTorchJob) -> Known | None:
    for replica in job.all_replicas:
        if flag := command_of(replica.main_container).flags.get("nnodes"):  # the flag beats the policy
            most = flag.value.rpartition(":")[2]
            return Known(int(most), flag.node) if is_count(most) else None
        if replica.main_container and any("nnodes" in word.text for word in replica.main_container.words):
            return None
    return job.bound("maxReplicas")


def _fold(job: PyTorchJob, master: Replica, worker: Replica | None) -> Fix | None:
    pods, seats = job.pod_count, job.bound("maxReplicas")
    if not (worker and worker.count and pods and seats) or job.context.document.templated:
        return None
    needs_master = re.search(
        r"MASTER_|RANK|WORLD_SIZE|-master-|nnodes", job.node.source.text[job.node.start : job.node.end]
    )
    if needs_master or master.pod.node.data() != worker.pod.node.data():
        return None
    count = worker.count.node
    edits = [SetValue(count, pods.value) if count else Put(worker.node, ("replicas",), pods.value)]
    if seats.value < pods.value and seats.node is not count and seats.node:
        edits.append(SetValue(seats.node, pods.value))
    return unsafe_fix(Remove(master.node), *edits)


@master_in_elastic_job.also
def _in_flyte_task(task: FlyteTask) -> Iterator[Problem]:
    master = field(task.custom, "masterReplicas")
    # flytekit writes an empty one by itself.
    if task.elastic_config and (master.fields or master.unknown) and any(node.value for node in master.walk()):
        message = "Flyte ignores masterReplicas in an elastic task"
        related = {task.elastic_config.key: "this makes the task elastic"}
        yield Problem(
            master.key, message, "remove it, and put its settings on workerReplicas", related, Severity.WARNING
        )


@rule(Severity.ERROR)
def missing_master_reference(job: TrainingJob) -> Iterator[Problem]:
    """Something refers to the Master of a job that has none.

    Without a Master there is no `JOB-master-0` host and no pod of replica type `master`, and the operator does
    not set `MASTER_ADDR`, `MASTER_PORT`, `RANK` or `WORLD_SIZE`. torchrun sets them for the training script,
    but not for the line that starts it. From training-operator 1.8, `job-role=master` matches worker 0.
    """
    if "Master" not in job.facts.roles or not job.lacks("Master"):
        return
    containers = [container for pod in job.pods for container in pod.all_containers]
    if job.name and (host := f"{job.name.text}-master-0") in job.context.document.text:
        values = [value for one in containers for value in (*one.words, *(item["value"] for item in one.env))]
        for value in (job.spec.get("elasticPolicy", "rdzvHost"), *values):
            if re.search(rf"(?<![\w.-]){re.escape(host)}(?![\w-])", value.text):
                message = f"there is no host {code(host)}, because the job has no Master"
                yield Problem(value.part(host), message, f"use {code(f'{job.name.text}-worker-0')}")
    if isinstance(job, PyTorchJob) and "$" in job.context.document.text:
        for container in containers:
            for name, place in _variables_read(container, job.master_variables):
                message = f"{code(name)} is not set, because the job has no Master"
                advice = "remove the flag: torchrun reads elasticPolicy" if job.elastic_policy else "add a Master"
                yield Problem(place, message, f"{advice}, or define {code(name)}")


def _variables_read(container: Container, names: tuple[str, ...]) -> Iterator[tuple[str, Node]]:
    words = container.words
    script = shell_script(words)
    for name in (name for name in names if not container.may_define(name)):
        for word in (*words, *(item["value"] for item in container.env)):
            if re.search(rf"(?<!\$)\$\({name}\)", word.text):
                yield name, word.part(name)
        # In a template, `$RANK` may be filled in before the shell sees it.
        if script and not container.resource.context.document.templated and _shell_reads(script.text, name):
            yield name, script.part(name)


def _shell_reads(script: str, name: str) -> bool:
    may_define = rf"\b{name}:?=|\b(?:for|read|export) {name}\b|(?<![^\s;])(?:source|eval|\.) |<<|-[nz] \"?\$\{{?{name}"
    if name not in script or re.search(may_define, script):
        return False
    # Single quotes keep a variable for a child process, and printing one does no harm.
    live = re.sub(r"'[^']*'|(?<![^\s;])(?:#|echo |printf )[^\n;&]*", "", script)
    return bool(re.search(rf"(?<!\\)\$(?:{name}\b|\{{{name}\}})", live))


@missing_master_reference.also
def _in_selector(selector: Selector) -> Iterator[Problem]:
    for term in selector.terms:
        key = meaning(term.key)
        if key not in (REPLICA_TYPE, JOB_ROLE) or not term.requires or term.texts != ["master"]:
            continue
        job = selector.job
        if not job or "Master" not in job.facts.roles or not job.lacks("Master"):
            continue
        labels = [operator_labels(replica) for replica in job.all_replicas]
        # A key that no pod has at all is `deprecated-label`.
        is_in_use = term.key == key or (
            "replica-type" in (labels[0] if labels else ()) and term.key in ("replica-type", "job-role")
        )
        if is_in_use and all(one.get(term.key) != "master" for one in labels) and not selector.is_set_by_hand(term):
            message = f"{job.kind} {code(job.display_name)} has no Master, so no pod has {term.key}=master"
            advice = "select replica-type `worker` with replica-index `0`"
            place = term.values[0] if term.values else term.node
            yield Problem(
                place, message, advice, {job.replica_map: "its replicas"}, target=OPERATOR * (key == JOB_ROLE)
            )
