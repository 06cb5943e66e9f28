"""How many processes Trainer plans for each pod."""

from math import ceil

from jobs_lint.kinds.trainer.plans import Plan
from jobs_lint.kubernetes.quantities import quantity
from jobs_lint.kubernetes.workloads import Injected
from jobs_lint.syntax.nodes import Node
from jobs_lint.views.numbers import Number

_SIDES = ("requests", "limits")


def torch_processes(plan: Plan) -> Injected:
    """The value of PET_NPROC_PER_NODE."""
    setting = plan.trainer["numProcPerNode"]
    if setting.absent and plan.release <= (2, 1):
        setting = plan.policy.get("torch", "numProcPerNode")
    if setting.unknown:
        return Injected()
    asked = Injected(setting.text or "auto", setting or None)
    if plan.release == (2, 0):
        return _torch_processes_in_2_0(asked, plan.trainer["resourcesPerNode"])
    if asked.text not in ("auto", "cpu"):
        return asked
    gpus = planned_gpus(plan.resources)
    if asked.text == "cpu" or (gpus and not gpus.value):
        return _one_for_each(_first_above_zero(*(_amount(plan.resources[side]["cpu"]) for side in _SIDES)))
    return asked if gpus else Injected()


def _torch_processes_in_2_0(asked: Injected, resources: Node) -> Injected:
    """This release reads only the TrainJob's resources, limits first. Without requests it falls back to 1."""
    if resources.absent:
        return asked
    for side in (resources["limits"], resources["requests"]):
        if side.unknown or (side.open and asked.text in ("auto", "cpu")):
            return Injected()
        if asked.text == "auto" and side and not _gpu_entries(side):
            return _one_for_each(_amount(side["cpu"]))
        if asked.text == "cpu" and not side["cpu"].absent:
            return _one_for_each(_amount(side["cpu"]))
    return Injected("1", resources) if resources["requests"].absent or asked.text == "cpu" else asked


def planned_gpus(resources: Node) -> Number | None:
    """Trainer takes any resource with `gpu` in its name for GPUs."""
    return _first_above_zero(*(_gpus_in(resources[side]) for side in _SIDES))


def _gpus_in(side: Node) -> Number | None:
    entries = _gpu_entries(side)
    if not entries:
        return None if side.open else Number(0, side)
    return _amount(entries[0]) if len(entries) == 1 else None  # of several, it takes any one


def _gpu_entries(side: Node) -> list[Node]:
    return [entry for name, entry in side.fields.items() if "gpu" in name.lower() and not entry.absent]


def _amount(node: Node) -> Number | None:
    amount = 0 if node.absent else quantity(node)
    return None if amount is None else Number(ceil(amount), node)


def _first_above_zero(requested: Number | None, limit: Number | None) -> Number | None:
    return limit if requested and not requested.value else requested


def _one_for_each(cpus: Number | None) -> Injected:
    return Injected(str(max(cpus.value, 1)), cpus.node or None) if cpus else Injected()
