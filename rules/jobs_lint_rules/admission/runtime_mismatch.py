"""A TrainJob against its runtime, as Trainer's webhook checks it."""

import re
from collections.abc import Iterator

from jobs_lint.kinds.trainer.jobs import TrainJob
from jobs_lint.kinds.trainer.runtimes import STEP_CONTAINERS, Runtime
from jobs_lint.kubernetes.names import is_subdomain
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
