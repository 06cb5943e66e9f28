"""A variable is set in a pod of an MPI job, and the ranks never see it."""

import re
from collections.abc import Iterator

from jobs_lint.kubernetes.workloads import HostFile
from jobs_lint.launch.kubelet import environment_of
from jobs_lint.launch.launchers.mpirun import HYDRA, OPEN_MPI, Mpirun
from jobs_lint.launch.runs import PodRun
from jobs_lint.launch.values import HOLE, Value
from jobs_lint.rule import Node, Problem, Severity, code, listing
from jobs_lint_rules._launch import node_of
from jobs_lint_rules.groups import LAUNCH

# Those of NCCL and libfabric, but for the ones that only change the logs.
_MATTERS = r"(?!NCCL_DEBUG|NCCL_VERSION|NCCL_HOME|FI_LOG)(?:NCCL|FI)_\w+"
# A script that names one of these may save its variables for the ranks.
_SAVES_VARIABLES = r"\b(?:env|printenv|environment|environ|bashrc|profile|SetEnv|declare)\b|export -p|\.conf\b"
_SSH_SETUP = ("sshd", "service", "ssh-keygen", "chown")


@LAUNCH.rule(Severity.WARNING)
def unforwarded_mpi_variable(launch: Mpirun) -> Iterator[Problem]:
    """An NCCL or libfabric variable does not reach the MPI ranks.

    Ranks start on the workers through sshd, which gives them none of the worker container's variables. Open MPI
    passes on only those of the launcher that `-x` or `mca_base_env_list` names; Intel MPI and MPICH pass on all.
    The ranks run with the defaults, often on a slower network. `NCCL_DEBUG` is not reported.
    """
    host_file = launch.host_file
    worker = launch.run.job_run.of(host_file.worker) if host_file and host_file.worker else None
    if not (host_file and worker and _shows_all_that_it_passes(launch)):
        return
    if not _has_remote_ranks(launch, host_file):
        return
    own = launch.program.environment.variables
    workers = environment_of(worker.container, worker.group, 0)
    if launch.implementation == OPEN_MPI and (host_file.uses_ssh or not workers.is_open):
        kept = {} if host_file.uses_ssh else workers.variables
        if lost := _lost(own, kept, launch):
            yield _left_on_launcher(lost, launch)
    if host_file.uses_ssh and _only_runs_sshd(worker) and (lost := _lost(workers.variables, own, launch)):
        yield _left_on_worker(lost, launch)


def _has_remote_ranks(launch: Mpirun, host_file: HostFile) -> bool:
    """Ranks in the launcher's own pod inherit its variables."""
    if any(flag.option.value.outline.startswith("localhost") for flag in launch.flags_named("H", "host", "hosts")):
        return False
    return host_file.launcher_is_a_host is False or bool(launch.hosts and launch.hosts.value > 1)


def _shows_all_that_it_passes(launch: Mpirun) -> bool:
    if not (launch.implementation and launch.line.rest) or launch.program.environment.is_open:
        return False
    if any(mark in name for name in launch.passed_variables for mark in (HOLE, "$", "*")):
        return False
    if any(HOLE in flag.values[0].outline for flag in launch.flags_named("mca", "gmca")):
        return False
    texts = [script.text for script in launch.run.trace.scripts] if launch.run.trace.written_files else []
    return not any(re.search(_SAVES_VARIABLES, text.outline) for text in (*texts, *launch.line.rest))


def _lost(variables: dict[str, Value], others: dict[str, Value], launch: Mpirun) -> dict[str, Value]:
    """Those that are not among the others, and that the line neither passes on nor makes another use of."""
    words = launch.program.arguments
    used = {part.variable for word in words for part in word.parts}
    used.update(name for word in words for name in re.findall(r"\w+", word.outline))
    for word in launch.line.rest:
        file = launch.run.mounts.file_at(word, launch.program.circumstances.folder)
        used.update(re.findall(r"\w+", file.content.outline) if file and file.content else ())
    accounted = used | others.keys() | launch.passed_variables.keys()
    return {name: variables[name] for name in sorted(variables.keys() - accounted) if re.fullmatch(_MATTERS, name)}


def _only_runs_sshd(worker: PodRun) -> bool:
    node = worker.container.node
    if node["command"].absent:
        return node["args"].absent
    if worker.trace.obstacle or any(re.search(_SAVES_VARIABLES, one.text.outline) for one in worker.trace.scripts):
        return False
    return all(program.name in _SSH_SETUP for program in worker.working_programs)


def _places(variables: dict[str, Value]) -> dict[Node, str]:
    return {value.origin.node: f"{name} is set here" for name, value in variables.items() if value.origin}


def _left_on_launcher(lost: dict[str, Value], launch: Mpirun) -> Problem:
    names = list(lost)
    message = f"Open MPI does not pass {listing(names, most=3)} to the ranks on the workers"
    advice = f"add {code(f'-x {names[0]}')}{', and likewise for the others' if len(names) > 1 else ''}"
    if launch.env_list:
        advice = f"add {'them' if len(names) > 1 else 'it'} to {code(launch.env_list.label)}"
    return Problem(node_of(launch.program.words[0], launch.run), message, advice, _places(lost))


def _left_on_worker(lost: dict[str, Value], launch: Mpirun) -> Problem:
    mpirun = node_of(launch.program.words[0], launch.run)
    message = f"ranks start through sshd, so they do not get the worker's {listing(lost, most=3)}"
    advice = f"set {'them' if len(lost) > 1 else 'it'} on the launcher"
    if launch.implementation != HYDRA:
        advice += f", and pass {'each' if len(lost) > 1 else 'it'} on with "
        advice += code(launch.env_list.label if launch.env_list else "-x")
    return Problem(next(iter(_places(lost)), mpirun), message, advice, {mpirun: "the ranks start here"})
