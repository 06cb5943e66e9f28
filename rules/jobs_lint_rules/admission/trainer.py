"""The validation in Kubeflow Trainer's webhooks."""

import re
from collections.abc import Iterator

from jobs_lint.kinds.trainer.jobs import TrainJob
from jobs_lint.kinds.trainer.runtimes import STEP_CONTAINERS, Runtime
from jobs_lint.kubernetes.names import is_subdomain
from jobs_lint.rule import TRAINER, Node, Problem, Severity, code, listing, suggest
from jobs_lint.views.numbers import number_at
from jobs_lint_rules.groups import ADMISSION

# For each framework: the first release that checks, and the variables that it keeps for itself.
_RESERVED = {
    "torch": ((2, 0), ("PET_NNODES", "PET_NPROC_PER_NODE", "PET_NODE_RANK", "PET_MASTER_ADDR", "PET_MASTER_PORT")),
    "xgboost": ((2, 2), ("DMLC_TRACKER_URI", "DMLC_TRACKER_PORT", "DMLC_TASK_ID", "DMLC_NUM_WORKER")),
    "mpi": (
        (2, 3),
        (
            "OMPI_MCA_orte_default_hostfile",
            "OMPI_MCA_plm_rsh_args",
            "OMPI_MCA_orte_keep_fqdn_hostnames",
            "OMPI_MCA_orte_set_default_slots",
        ),
    ),
}
_TORCHTUNE_OWNS = ("output_dir", "tokenizer.path", "tokenizer.merges_file", "checkpointer.checkpoint_dir")


@ADMISSION.rule(Severity.ERROR)
def reserved_env(job: TrainJob) -> Iterator[Problem]:
    """A TrainJob sets a variable that its runtime's framework reserves.

    Trainer sets `PET_NNODES` and its kin from `numNodes` and `numProcPerNode`, and refuses a job that sets them
    too. The runtime must be in the repository for this to be known.
    """
    release = job.targets.trainer
    for name in (item["name"] for item in job.trainer["env"]):
        for framework, (since, reserved) in _RESERVED.items():
            is_checked = release >= since and (
                framework != "torch" or release >= (2, 2) or job.trainer["numProcPerNode"]
            )
            if name.text in reserved and is_checked and job.runtime and (policy := job.runtime.policy[framework]):
                message = f"{code(name.text)} is reserved by the {framework} runtime"
                yield Problem(
                    name, message, "remove it; use `numNodes` and `numProcPerNode`", {policy: "the framework"}
                )


@ADMISSION.rule(Severity.ERROR)
def invalid_runtime(runtime: Runtime) -> Iterator[Problem]:
    """A runtime's trainer or initializer job is not laid out as Trainer needs.

    A job with the `trainjob-ancestor-step` label has exactly one replica and, from Trainer 2.1, a container
    named for its step: `node`, `dataset-initializer` or `model-initializer`.
    """
    release = runtime.targets.trainer
    for job in runtime.jobs:
        step, replicas = job.ancestor.text, number_at(job.entry["replicas"])
        is_single = step in STEP_CONTAINERS or (release == (2, 0) and job.name.text == "launcher")
        if is_single and replicas and replicas.value != 1:
            message = f"job {code(job.name.text)} must have 1 replica, not {replicas.value}"
            yield Problem(replicas.node, message, "set `replicas: 1`; `numNodes` gives the number of pods")
        needed = STEP_CONTAINERS.get(step)
        if needed and release >= (2, 1) and job.pod.lists_every_container and not job.pod.container(needed):
            place = job.pod.containers[0].name if job.pod.containers else job.ancestor
            message = f"the {step} job needs a container called {code(needed)}"
            yield Problem(place, message, f"rename its container to {code(needed)}", {job.ancestor: "the step"})


@ADMISSION.rule(Severity.ERROR)
def runtime_mismatch(job: TrainJob) -> Iterator[Problem]:
    """A TrainJob asks for something that its runtime does not have or allow.

    Initializers, patches and overrides must name jobs and containers of the runtime, and may not set variables
    on the trainer or an initializer. Most of this needs the runtime to be in the repository.
    """
    for manager in (patch["manager"] for patch in job.spec["runtimePatches"]):
        domain, _, path = manager.text.partition("/")
        if manager and not (is_subdomain(domain) and re.fullmatch(r"[\w/~%!$&'()*+,;=:.-]+", path)):
            yield Problem(
                manager, f"manager {code(manager.text)} is not a domain and a path", "write `example.com/team`"
            )
    if runtime := job.runtime:
        for check in (_initializers, _patches, _frameworks):
            yield from check(job, runtime)


def _initializers(job: TrainJob, runtime: Runtime) -> Iterator[Problem]:
    for initializer in job.initializers:
        name, place = f"{initializer.node.name}-initializer", initializer.node
        step = runtime.job(name)
        container = step and step.pod.container(name)
        if runtime.lacks_job(name) or (step and step.pod.lists_every_container and not container):
            message = f"the runtime has no job and container called {code(name)}"
            yield Problem(place, message, "use a runtime that has them", {runtime.name: "the runtime"})
        elif container and job.targets.trainer >= (2, 3):
            names = [mount["name"] for mount in container.node["volumeMounts"]]
            if not container.node["volumeMounts"].open and all(one and one.text != "initializer" for one in names):
                message = f"the runtime's {code(name)} container does not mount a volume called `initializer`"
                yield Problem(place, message, "add the mount to the runtime", {container.name: "here"}, target=TRAINER)


def _patches(job: TrainJob, runtime: Runtime) -> Iterator[Problem]:
    for names, patch in job.patches:
        for name in filter(None, names):
            if runtime.lacks_job(name.text):
                advice = suggest(name.text, (one.name.text for one in runtime.jobs))
                yield Problem(name, f"the runtime has no job {code(name.text)}", advice, {runtime.name: "the runtime"})
            elif step := runtime.job(name.text):
                for container in (one for one in patch.all_containers if one.name):
                    listed = step.pod.spec["initContainers" if container.is_init else "containers"]
                    yield from _patched_container(container.node, listed, name.text)


def _patched_container(container: Node, listed: Node, job_name: str) -> Iterator[Problem]:
    name, names = container["name"], [item["name"].text for item in listed]
    if name.text not in names and not listed.open and all(names):
        message = f"the runtime's job {code(job_name)} has no container {code(name.text)}"
        yield Problem(name, message, suggest(name.text, names) or "remove it", {listed: "its containers"})
    elif container["env"].items and name.text in STEP_CONTAINERS.values():
        home = "trainer.env" if name.text == "node" else f"initializer.{name.text.partition('-')[0]}.env"
        yield Problem(container["env"], f"a patch may not set variables on {code(name.text)}", f"use {code(home)}")


def _frameworks(job: TrainJob, runtime: Runtime) -> Iterator[Problem]:
    nodes = number_at(job.trainer["numNodes"])
    if nodes and nodes.value > 1 and (both := runtime.policy.get("mpi", "runLauncherAsNode")).value is True:
        if lacking := [name for name in ("launcher", "node") if runtime.lacks_job(name)]:
            message = f"{nodes.value} nodes with runLauncherAsNode need the runtime to have {listing(lacking, 'and')}"
            yield Problem(nodes.node, message, "add the job to the runtime, or use 1 node", {both: "set here"})
    for target in runtime.policy.get("torch", "envInjection", "targets"):
        step = runtime.job(target["jobName"].text)
        names = {one.name.text for one in step.pod.all_containers} if step else set()
        is_known = step and step.pod.lists_every_container and not step.pod.spec["initContainers"].open
        lost = [name for name in target["containerNames"] if name and is_known and name.text not in names]
        for name in [target["jobName"]] if target["jobName"] and runtime.lacks_job(target["jobName"].text) else lost:
            message = f"the runtime injects variables into {code(name.text)}, which it does not have"
            yield Problem(job.anchor, message, "correct `envInjection` in the runtime", {name: "named here"})
    if runtime.policy["torch"] and job.trainer["command"].data() == ["tune", "run"]:
        for argument in (one for one in job.trainer["args"] if one.text.partition("=")[0] in _TORCHTUNE_OWNS):
            yield Problem(argument, f"the runtime sets {code(argument.text.partition('=')[0])} itself", "remove it")
