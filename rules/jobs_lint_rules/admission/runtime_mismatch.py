"""A TrainJob against its runtime, as Trainer's webhook checks it."""

import re
from collections.abc import Iterator

from jobs_lint.kinds.trainer.jobs import TrainJob
from jobs_lint.kinds.trainer.runtimes import STEP_CONTAINERS, Runtime
from jobs_lint.kubernetes.names import is_subdomain
from jobs_lint.kubernetes.pods import Container
from jobs_lint.rule import TRAINER, Node, Problem, Severity, code, listing, suggest
from jobs_lint.views.numbers import number_at
from jobs_lint_rules.groups import ADMISSION

_TORCHTUNE_OWNS = ("output_dir", "tokenizer.path", "tokenizer.merges_file", "checkpointer.checkpoint_dir")


@ADMISSION.rule(Severity.ERROR)
def runtime_mismatch(job: TrainJob) -> Iterator[Problem]:
    """A TrainJob asks for something that its runtime does not have or allow.

    Initializers, patches and overrides must name jobs and containers of the runtime, and may not set variables
    on the trainer or an initializer. Most of this needs the runtime to be in the repository.
    """
    for manager in (patch["manager"] for patch in job.spec["runtimePatches"]):
        if manager and not _is_domain_and_path(manager.text):
            message = f"manager {code(manager.text)} is not a domain and a path"
            yield Problem(manager, message, "write `example.com/team`")
    if runtime := job.runtime:
        yield from _initializers(job, runtime)
        yield from _patches(job, runtime)
        yield from _launcher_as_node(job, runtime)
        yield from _env_injection(job, runtime)
        yield from _torchtune_arguments(job, runtime)


def _is_domain_and_path(text: str) -> bool:
    domain, _, path = text.partition("/")
    return is_subdomain(domain) and bool(re.fullmatch(r"[\w/~%!$&'()*+,;=:.-]+", path))


def _initializers(job: TrainJob, runtime: Runtime) -> Iterator[Problem]:
    for initializer in job.initializers:
        name, place = f"{initializer.node.name}-initializer", initializer.node
        step = runtime.job(name)
        container = step and step.pod.container(name)
        if runtime.lacks_job(name) or (step and step.pod.lists_every_container and not container):
            message = f"the runtime has no job and container called {code(name)}"
            yield Problem(place, message, "use a runtime that has them", {runtime.name: "the runtime"})
        elif container and job.targets.trainer >= (2, 3) and _lacks_mount(container, "initializer"):
            message = f"the runtime's {code(name)} container does not mount a volume called `initializer`"
            yield Problem(place, message, "add the mount to the runtime", {container.name: "here"}, target=TRAINER)


def _lacks_mount(container: Container, volume: str) -> bool:
    mounts = container.node["volumeMounts"]
    return not mounts.open and all(mount["name"] and mount["name"].text != volume for mount in mounts)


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
        noun = "init container" if listed.name == "initContainers" else "container"
        message = f"the runtime's job {code(job_name)} has no {noun} {code(name.text)}"
        yield Problem(name, message, suggest(name.text, names) or "remove it", {listed: "its containers"})
    elif container["env"].items and name.text in STEP_CONTAINERS.values():
        home = "trainer.env" if name.text == "node" else f"initializer.{name.text.partition('-')[0]}.env"
        yield Problem(container["env"], f"a patch may not set variables on {code(name.text)}", f"use {code(home)}")


def _launcher_as_node(job: TrainJob, runtime: Runtime) -> Iterator[Problem]:
    nodes, setting = number_at(job.trainer["numNodes"]), runtime.policy.get("mpi", "runLauncherAsNode")
    if not nodes or nodes.value <= 1 or setting.value is not True:
        return
    if lacking := [name for name in ("launcher", "node") if runtime.lacks_job(name)]:
        message = f"{nodes.value} nodes with runLauncherAsNode need the runtime to have {listing(lacking, 'and')}"
        yield Problem(nodes.node, message, "add the job to the runtime, or use 1 node", {setting: "set here"})


def _env_injection(job: TrainJob, runtime: Runtime) -> Iterator[Problem]:
    for target in runtime.policy.get("torch", "envInjection", "targets"):
        for name in _names_leading_nowhere(target, runtime):
            message = f"the runtime injects variables into {code(name.text)}, which it does not have"
            yield Problem(job.anchor, message, "correct `envInjection` in the runtime", {name: "named here"})


def _names_leading_nowhere(target: Node, runtime: Runtime) -> list[Node]:
    job_name = target["jobName"]
    if job_name and runtime.lacks_job(job_name.text):
        return [job_name]
    step = runtime.job(job_name.text)
    if not step or not step.pod.lists_every_container or step.pod.spec["initContainers"].open:
        return []
    containers = {container.name.text for container in step.pod.all_containers}
    return [name for name in target["containerNames"] if name and name.text not in containers]


def _torchtune_arguments(job: TrainJob, runtime: Runtime) -> Iterator[Problem]:
    if not runtime.policy["torch"] or job.trainer["command"].data() != ["tune", "run"]:
        return
    for argument in job.trainer["args"]:
        if (setting := argument.text.partition("=")[0]) in _TORCHTUNE_OWNS:
            yield Problem(argument, f"the runtime sets {code(setting)} itself", "remove it")
