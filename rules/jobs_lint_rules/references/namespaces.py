"""A job and its claim are in different namespaces."""

from collections.abc import Iterator

from jobs_lint.kubernetes.objects import CLAIM
from jobs_lint.kubernetes.references import Reference
from jobs_lint.kubernetes.workloads import Workload
from jobs_lint.rule import Problem, Severity, code
from jobs_lint.views.lookups import Scope
from jobs_lint_rules._references import faults
from jobs_lint_rules._slips import may_be_unnamed
from jobs_lint_rules.groups import REFERENCES


@REFERENCES.rule(Severity.WARNING)
def claim_in_other_namespace(job: Workload) -> Iterator[Problem]:
    """The claim in a job's own file or folder is in another namespace.

    A pod can mount only the claims of its own namespace, and stays Pending without them. Nothing is said if the
    repository has a claim of that name in the job's namespace too, or if either leaves its namespace out.
    """
    if not job.is_template:
        yield from faults(job, _in_other_namespace)


def _in_other_namespace(reference: Reference) -> Problem | None:
    if reference.kind != CLAIM or not reference.namespace or reference.lookup.may_exist:
        return None
    claim = reference.namesakes.within(Scope.FOLDER).first
    if not claim or may_be_unnamed(reference):
        return None
    message = (
        f"the claim {code(reference.name.text)} is in namespace {code(claim.namespace.text)}, "
        f"but the job is in {code(reference.namespace)}, so its pods stay Pending"
    )
    related = {claim.namespace: "the claim's namespace"}
    return Problem(reference.name, message, "put the job and the claim in one namespace", related)
