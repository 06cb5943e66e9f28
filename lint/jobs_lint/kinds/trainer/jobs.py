"""The TrainJob."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from jobs_lint.kinds.trainer.groups import Step, UnknownStep
from jobs_lint.kinds.trainer.runtimes import TRAINER_GROUP, Runtime
from jobs_lint.kubernetes.pods import Container, Pod
from jobs_lint.kubernetes.workloads import HostFile, PodGroup, Workload
from jobs_lint.launch.commands import Launcher, read_command
from jobs_lint.launch.processes import Launch
from jobs_lint.syntax.nodes import Node, point
from jobs_lint.targets import TRAINER
from jobs_lint.views.base import Origin, View
from jobs_lint.views.lookups import Lookup, nothing
from jobs_lint.views.numbers import Number, number_at

DEFAULT_RUNTIME_KIND = "ClusterTrainingRuntime"


class Patch(NamedTuple):
    """A TrainJob's changes to the pods of some of its runtime's jobs."""

    job_names: list[Node]
    pod: Pod


class TrainJob(Workload):
    target = TRAINER
    writes_whole_pods = False
    success_condition = "Complete"

    def __init__(self, origin: Origin) -> None:
        super().__init__(origin)
        self.reference, self.trainer = self.spec["runtimeRef"], self.spec["trainer"]
        self.patches = list(self._patches())
        nowhere = Pod(point(self.node.source, self.node.start, self.node.start), self, partial=True)
        self.container = Container(self.trainer, nowhere, "resourcesPerNode")
        self.initializers = [Container(entry, nowhere) for entry in self.spec["initializer"].entries if entry]

    @property
    def anchor(self) -> Node:
        return self.reference["name"]

    @cached_property
    def groups(self) -> Sequence[PodGroup]:
        if self.runtime:
            return [Step(self, self.runtime, source) for source in self.runtime.jobs]
        return [UnknownStep(self)]

    @property
    def peer_count(self) -> Number | None:
        if not self.runtime:
            return number_at(self.trainer["numNodes"])
        is_torch = self.runtime.policy["torch"] and self.runtime.trainer_jobs
        return number_at(self._own_or(self.runtime.policy, "numNodes"), 1) if is_torch else None

    @property
    def host_file(self) -> HostFile | None:
        runtime = self.runtime
        if not runtime or not (mpi := runtime.policy["mpi"]) or not runtime.trainer_jobs:
            return None
        worker = next((group.pod.container("node") for group in self.groups if group.role == "node"), None)
        slots, gpus = number_at(self._own_or(mpi, "numProcPerNode")), worker.gpus if worker else None
        # Trainer may raise a single slot to the GPU count, so one slot says nothing.
        if slots and slots.value == 1 and not (gpus and gpus.value <= 1):
            slots = None
        hosts = number_at(self._own_or(runtime.policy, "numNodes"), 1)
        launcher_too = None if mpi["runLauncherAsNode"].unknown else mpi["runLauncherAsNode"].value is True
        return HostFile(hosts, slots, worker, "OpenMPI", launcher_is_a_host=launcher_too)

    @property
    def deciding_group(self) -> PodGroup | None:
        decider = self.runtime.deciding_group if self.runtime else None
        return next((group for group in self.groups if decider and group.role == decider.role), None)

    @property
    def lists_every_group(self) -> bool:
        return bool(self.runtime and self.runtime.lists_every_group)

    @property
    def pods(self) -> list[Pod]:
        return [patch.pod for patch in self.patches]

    def parts(self) -> Iterator[View]:
        yield from super().parts()
        if self.trainer:
            yield self.container
        yield from self.initializers
        if launch := self._launch_with(self.runtime) if self.runtime else self._launch_alone():
            yield launch

    def _patches(self) -> Iterator[Patch]:
        release = self.targets.trainer
        if release >= (2, 2):
            for patch in self.spec["runtimePatches"]:
                for job in patch.get("trainingRuntimeSpec", "template", "spec", "replicatedJobs"):
                    yield Patch([job["name"]], Pod(job.get("template", "spec", "template"), self, partial=True))
            return
        for override in self.spec["podTemplateOverrides" if release == (2, 1) else "podSpecOverrides"]:
            pod = Pod(override, self, partial=True, spec=None if release == (2, 1) else override)
            yield Patch([target["name"] for target in override["targetJobs"]], pod)

    @property
    def hides_patches(self) -> bool:
        """Whether a template or a fault keeps some of its patches from being known."""
        lists = [self.spec[name] for name in ("runtimePatches", "podTemplateOverrides", "podSpecOverrides")]
        return any(node.open for listed in lists for node in listed.walk())

    @property
    def runtime_kind(self) -> str | None:
        kind, group = self.reference["kind"], self.reference["apiGroup"]
        is_ours = group.absent or group.text == TRAINER_GROUP
        return None if kind.unknown or not is_ours else kind.text or DEFAULT_RUNTIME_KIND

    @cached_property
    def runtime_lookup(self) -> Lookup[Runtime]:
        if not self.runtime_kind:
            return nothing()
        is_namespaced = self.runtime_kind != DEFAULT_RUNTIME_KIND
        runtimes = self.neighbours.named(Runtime, self.anchor.text, self.namespace.text if is_namespaced else "")
        return runtimes.where(lambda runtime: runtime.kind == self.runtime_kind)

    @property
    def runtime(self) -> Runtime | None:
        return self.runtime_lookup.found

    def _launch_alone(self) -> Launch | None:
        """What the job gives by itself holds with any runtime."""
        command = read_command(self.trainer["command"], self.trainer["args"])
        if command.launcher is not Launcher.TORCHRUN:
            return None
        gpus = self.container.gpus if self.container.resources else None
        nodes = number_at(self.trainer["numNodes"])
        return Launch(self, self.container, command, nodes, gpus, self.trainer["numProcPerNode"])

    def _launch_with(self, runtime: Runtime) -> Launch | None:
        base = runtime.trainer_jobs[-1].pod.container("node") if runtime.trainer_jobs else None
        if not base or not (runtime.policy["torch"] or runtime.policy["mpi"]):
            return None
        is_mpi = bool(runtime.policy["mpi"])
        command = read_command(self._own_or(base.node, "command"), self._own_or(base.node, "args"))
        pods = number_at(self._own_or(runtime.policy, "numNodes"), 1)
        setting = self._own_or(runtime.policy["mpi" if is_mpi else "torch"], "numProcPerNode")
        worker = runtime.job("node")
        worker_container = (worker and worker.pod.container("node")) or base
        gpus = worker_container.gpus if self.container.resources.absent else self.container.gpus
        launch = Launch(self, self.container, command, pods, gpus, setting, is_mpi=is_mpi)
        # Trainer may raise a single MPI slot to the GPU count, so one slot says nothing.
        if is_mpi and launch.declared and launch.declared.value == 1 and not (gpus and gpus.value <= 1):
            launch.declared = None
        return launch

    def _own_or(self, fallback: Node, field: str) -> Node:
        return fallback[field] if self.trainer[field].absent else self.trainer[field]
