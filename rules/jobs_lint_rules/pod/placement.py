"""JobSet's exclusive placement, which its pod webhook writes into each pod."""

from collections.abc import Iterator

from jobs_lint.kinds.jobset import ReplicatedJob
from jobs_lint.kubernetes.names import is_qualified_name
from jobs_lint.rule import Problem, Severity, code
from jobs_lint_rules._jobsets import placement_of
from jobs_lint_rules.groups import POD


@POD.rule(Severity.ERROR)
def invalid_exclusive_placement(job: ReplicatedJob) -> Iterator[Problem]:
    """A JobSet asks for exclusive placement in a way that gets every pod refused.

    The annotation `alpha.jobset.sigs.k8s.io/exclusive-topology` must hold the key of a node label. The Jobs must be
    Indexed, since the other pods follow pod 0 to its place.
    """
    topology, switches = placement_of(job)
    if not topology or not all(switch.absent for switch in switches):
        return
    if not is_qualified_name(topology.text):
        message = f"the topology {code(topology.text)} is not a label key, so the pods are refused"
        yield Problem(topology, message, "name a label of the nodes, as in `cloud.google.com/gke-nodepool`")
    elif job.completion_mode == "NonIndexed":
        message = "exclusive placement waits for pod 0, which a NonIndexed Job lacks, so the pods are refused"
        advice = "use `Indexed`, with `completions`"
        yield Problem(job.spec["completionMode"], message, advice, {topology: "asked for here"})
