"""The variables that Trainer's plugins set."""

from jobs_lint.kinds.jobset import ReplicatedJob
from jobs_lint.kinds.trainer import mpi
from jobs_lint.kinds.trainer.plans import PORT, Plan
from jobs_lint.kinds.trainer.processes import planned_gpus, torch_processes
from jobs_lint.kinds.trainer.torchtune import may_be_tune_run
from jobs_lint.kubernetes.workloads import Injected, Variables
from jobs_lint.views.numbers import Number


def plugin_variables(plan: Plan, source: ReplicatedJob, container: str, rank: Injected) -> Variables:
    variables = _of_the_framework(plan, source, container, rank)
    if source.ancestor.text != "trainer" or container != "node" or _names_are_reserved(plan):
        return variables
    # `trainer.env` is applied last.
    env = plan.trainer["env"]
    names = {item["name"].text for item in env}
    may_be_replaced = env.open or "" in names
    return {name: Injected() if may_be_replaced else value for name, value in variables.items() if name not in names}


def _names_are_reserved(plan: Plan) -> bool:
    """Whether a TrainJob that sets one of the plugin's variables is refused."""
    if plan.framework == "torch":
        return plan.release >= (2, 2) or bool(plan.trainer["numProcPerNode"])
    return plan.framework == "xgboost" or (plan.framework == "mpi" and plan.release >= (2, 3))


def _of_the_framework(plan: Plan, source: ReplicatedJob, container: str, rank: Injected) -> Variables:
    if plan.framework == "mpi":
        return _open_mpi(plan) if (source.role, container) == ("launcher", "node") else {}
    if plan.framework == "torch" and _is_injection_target(plan, source, container):
        return _torch(plan, rank) | _torch_master(plan)
    if not (plan.trainer and source is plan.trainer_job and container == "node"):
        return {}
    if plan.framework == "torch":
        return _torch(plan, rank) | ({} if may_be_tune_run(plan.trainer["command"]) else _torch_master(plan))
    if plan.framework == "jax":
        return _jax(plan, rank)
    return _xgboost(plan, rank) if plan.framework == "xgboost" else {}


def _is_injection_target(plan: Plan, source: ReplicatedJob, container: str) -> bool:
    targets = plan.policy.get("torch", "envInjection", "targets")
    names = [name for target in targets if target["jobName"].text == source.role for name in target["containerNames"]]
    return any(name and name.text == container for name in names)


def _torch(plan: Plan, rank: Injected) -> Variables:
    return {"PET_NNODES": _number(plan.node_count), "PET_NPROC_PER_NODE": torch_processes(plan), "PET_NODE_RANK": rank}


def _torch_master(plan: Plan) -> Variables:
    return {"PET_MASTER_ADDR": Injected(plan.first_host), "PET_MASTER_PORT": Injected(str(PORT))}


def _jax(plan: Plan, rank: Injected) -> Variables:
    return {
        "JAX_NUM_PROCESSES": _number(plan.node_count),
        "JAX_PROCESS_ID": rank,
        "JAX_COORDINATOR_ADDRESS": Injected(plan.first_endpoint),
    }


def _xgboost(plan: Plan, rank: Injected) -> Variables:
    nodes, gpus = plan.node_count, planned_gpus(plan.resources)
    return {
        "DMLC_TRACKER_URI": Injected(plan.first_host),
        "DMLC_TRACKER_PORT": Injected(str(PORT)),
        "DMLC_TASK_ID": rank,
        "DMLC_NUM_WORKER": Injected(str(nodes.value * max(gpus.value, 1)) if nodes and gpus else None),
    }


def _open_mpi(plan: Plan) -> Variables:
    return {
        "OMPI_MCA_orte_default_hostfile": Injected(f"{mpi.HOST_FILE_FOLDER}/hostfile"),
        "OMPI_MCA_orte_keep_fqdn_hostnames": Injected("true"),
        "OMPI_MCA_orte_set_default_slots": _number(mpi.slots(plan)),
        "OMPI_MCA_plm_rsh_args": Injected("-o ConnectionAttempts=10"),
    }


def _number(number: Number | None) -> Injected:
    return Injected(str(number.value), number.node or None) if number else Injected()
