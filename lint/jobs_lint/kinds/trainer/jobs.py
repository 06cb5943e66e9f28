"""The TrainJob."""

from collections.abc import Iterator, Sequence
from functools import cached_property

from jobs_lint.kinds.trainer import mpi
from jobs_lint.kinds.trainer.groups import Step, UnknownStep
from jobs_lint.kinds.trainer.patches import PATCH_LISTS, read_patches
from jobs_lint.kinds.trainer.plans import Plan
from jobs_lint.kinds.trainer.runtimes import DEFAULT_RUNTIME_KIND, TRAINER_GROUP, ClusterRuntime, Runtime
from jobs_lint.kinds.trainer.stock import stock_runtime
from jobs_lint.kubernetes.objects import SECRET
from jobs_lint.kubernetes.pod_references import container_references, pod_references
from jobs_lint.kubernetes.pods import Container, Pod
from jobs_lint.kubernetes.references import MadeClaim, Reference
from jobs_lint.kubernetes.workloads import HostFile, KueueSupport, PodGroup, Workload
from jobs_lint.syntax.nodes import Node, point
from jobs_lint.targets import TRAINER
from jobs_lint.views.base import GroupKind, Origin, View
from jobs_lint.views.lookups import Lookup, Scope, nothing
from jobs_lint.views.numbers import Number, number_at


class TrainJob(Workload):
    target = TRAINER
    writes_whole_pods = False
    kueue_support = KueueSupport.BUILT_IN
    success_condition = "Complete"

    def __init__(self, origin: Origin) -> None:
        super().__init__(origin)
        self.reference, self.trainer = self.spec["runtimeRef"], self.spec["trainer"]
        self.patches = list(read_patches(self))
        nowhere = Pod(point(self.node.source, self.node.start, self.node.start), self, partial=True)
        self.container = Container(self.trainer, nowhere, "resourcesPerNode")
        self.initializers = [Container(entry, nowhere) for entry in self.spec["initializer"].entries if entry]

    @property
    def anchor(self) -> Node:
        return self.reference["name"]

    @cached_property
    def groups(self) -> Sequence[PodGroup]:
        if self._plan:
            return [Step(self._plan, source, self.patches) for source in self._plan.runtime.jobs]
        return [UnknownStep(self, self.patches)]

    @property
    def peer_count(self) -> Number | None:
        if not self._plan:
            return number_at(self.trainer["numNodes"])
        return self._plan.node_count if self._plan.framework in ("torch", "jax", "xgboost") else None

    @property
    def host_file(self) -> HostFile | None:
        plan = self._plan
        if not (plan and plan.framework == "mpi"):
            return None
        worker = next((group.pod.container("node") for group in self.groups if group.role == "node"), None)
        slots, gpus = mpi.slots(plan), worker.gpus if worker else None
        # Some releases raise a single slot to the workers' GPU count, so one slot says nothing there.
        if slots and slots.value == 1 and plan.release > (2, 0) and not (gpus and gpus.value <= 1):
            slots = None
        return HostFile(mpi.hosts(plan), slots, worker, "OpenMPI", launcher_is_a_host=plan.launcher_is_a_node)

    @property
    def deciding_group(self) -> PodGroup | None:
        decider = self._plan.runtime.deciding_group if self._plan else None
        return next((group for group in self.groups if decider and group.role == decider.role), None)

    @property
    def lists_every_group(self) -> bool:
        return bool(self._plan and self._plan.runtime.lists_every_group)

    @property
    def pods(self) -> list[Pod]:
        return [patch.pod for patch in self.patches]

    def parts(self) -> Iterator[View]:
        yield from super().parts()
        if self.trainer:
            yield self.container
        yield from self.initializers

    @property
    def hides_patches(self) -> bool:
        """Whether a template or a fault keeps some of its patches from being known."""
        return any(node.open for name in PATCH_LISTS for node in self.spec[name].walk())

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
        """Its runtime in the repository. This is never a stock one."""
        return self.runtime_lookup.found

    @cached_property
    def _plan(self) -> Plan | None:
        if self.runtime:
            return Plan(self, self.runtime)
        stock = stock_runtime(self.anchor, self.context) if self.runtime_kind == DEFAULT_RUNTIME_KIND else None
        return Plan(self, stock, is_assumed=True) if stock and not self._may_have_own_runtime() else None

    @property
    def made_claims(self) -> list[MadeClaim]:
        return self.runtime.jobset.made_claims(self.name) if self.runtime else []

    def _all_references(self) -> Iterator[Reference]:
        """Its runtime's too, but for what it replaces."""
        if self.runtime_kind:
            yield Reference(self, GroupKind(TRAINER_GROUP, self.runtime_kind), self.anchor)
        # A cluster file is not itself checked.
        template = self.runtime if self.runtime_lookup.scope < Scope.CLUSTER else None
        for one in super()._all_references():
            yield one._replace(template=template) if template and template.context.document.holds(one.name) else one
        # Where the runtime is unknown, the groups lack these.
        for pod in self.pods:
            yield from pod_references(pod)
        for container in self.initializers:
            yield from container_references(container)
            if secret := container.node["secretRef"]:
                yield Reference(self, SECRET, secret["name"])

    def _may_have_own_runtime(self) -> bool:
        """A namesake of the other kind counts, and so does a runtime whose name is a template."""
        has_namesake = self.neighbours.named(Runtime, self.anchor.text).may_exist
        return has_namesake or "" in self.neighbours.names(ClusterRuntime, Scope.REPOSITORY)

    def _own_or(self, fallback: Node, field: str) -> Node:
        return fallback[field] if self.trainer[field].absent else self.trainer[field]
