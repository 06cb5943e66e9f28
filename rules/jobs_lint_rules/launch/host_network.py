"""Pods on their node's network cannot look each other up."""

from collections.abc import Iterator

from jobs_lint.kubernetes.pods import Pod
from jobs_lint.launch.kubelet import environment_of
from jobs_lint.launch.runs import PodRun
from jobs_lint.launch.values import Value
from jobs_lint.rule import Problem, Severity
from jobs_lint_rules.groups import LAUNCH

# A controller names the job's pods in these.
_ADDRESS_VARIABLES = (
    *("MASTER_ADDR", "PET_MASTER_ADDR", "PET_RDZV_ENDPOINT", "TF_CONFIG", "PADDLE_MASTER", "DMLC_TRACKER_URI"),
    *("COORDINATOR_ADDRESS", "JAX_COORDINATOR_ADDRESS", "OMPI_MCA_orte_default_hostfile", "FQ_RAY_IP"),
)


@LAUNCH.rule(Severity.WARNING)
def host_network_without_cluster_dns(run: PodRun) -> Iterator[Problem]:
    """Pods that find each other by name have `hostNetwork` and their node's DNS.

    On the host's network the default `dnsPolicy` falls back to the node's resolver, which does not know the
    cluster's names. The pods wait for a host that they cannot resolve. The MPI operator sets the policy by itself;
    the training operator, Trainer and JobSet do not.
    """
    pod = run.group.pod
    if run.container.is_init or run.job.sets_cluster_dns or not _has_only_node_dns(pod):
        return
    counts = [group.largest_count for group in run.job.groups]
    is_alone = len(counts) == 1 and counts[0] is not None and counts[0].value == 1
    if not is_alone and _looks_up_a_peer(run):
        message = "with hostNetwork the pod uses its node's DNS, so it cannot resolve the names of the job's pods"
        node = pod.spec["dnsPolicy"] or pod.spec["hostNetwork"]
        yield Problem(node, message, "set `dnsPolicy: ClusterFirstWithHostNet`")


def _has_only_node_dns(pod: Pod) -> bool:
    spec, policy = pod.spec, pod.spec["dnsPolicy"]
    if spec["hostNetwork"].value is not True or pod.partial:
        return False
    has_own_names = not (spec.get("dnsConfig", "nameservers").absent and spec["hostAliases"].absent)
    return not has_own_names and (policy.absent or policy.text in ("ClusterFirst", "Default"))


def _looks_up_a_peer(run: PodRun) -> bool:
    meeting = [launch for launch in run.launches if launch.meets_at_rendezvous]
    if meeting and all(launch.host.text is not None or launch.standalone for launch in meeting):
        return any(_names_a_peer(launch.host.value, run) and not launch.standalone for launch in meeting)
    if (host_file := run.job.host_file) and not host_file.uses_ssh:  # `kubectl exec` looks up no pod
        injected = {}
    else:
        injected = run.group.injected_variables(run.container)
    if any(name in injected and injected[name].place is None for name in _ADDRESS_VARIABLES):
        return True
    values = [*environment_of(run.container, run.group, run.index).variables.values()]
    values += (word for program in run.working_programs for word in program.arguments)
    return any(_names_a_peer(value, run) for value in values)


def _names_a_peer(value: Value, run: PodRun) -> bool:
    names = [group.host_name(0) for group in run.job.groups]
    names += (f"-{group.role}-0-0." for group in run.job.groups)  # a JobSet's own name often comes from a variable
    return ".svc" in value.outline or any(name and name in value.outline for name in names)
