"""A name is one slip from one that is defined."""

from collections.abc import Iterator

from jobs_lint.kubernetes.objects import CONFIG_MAP, SECRET
from jobs_lint.kubernetes.references import Reference
from jobs_lint.rule import Problem, SetValue, Severity, code, unsafe_fix
from jobs_lint.views.base import Resource
from jobs_lint_rules._references import faults
from jobs_lint_rules._slips import meant_name
from jobs_lint_rules.groups import REFERENCES


@REFERENCES.rule(Severity.WARNING)
def misspelt_reference(user: Resource) -> Iterator[Problem]:
    """The name of a claim, queue, class or runtime is one slip from one that is defined.

    No object in the repository has the name itself, so the job is probably refused, or waits for ever. Names that
    differ in a number, or as `team-a` and `team-b` do, are siblings and not slips. If the object is made elsewhere
    under just this name, suppress the finding.
    """
    return faults(user, _misspelling)


def _misspelling(reference: Reference) -> Problem | None:
    # Most of these are made by hand, under names that are much alike.
    if reference.kind in (SECRET, CONFIG_MAP) or not (meant := meant_name(reference)):
        return None
    name, kind = reference.name, reference.kind.kind
    definition = reference.user.neighbours.named(reference.kind, meant, reference.namespace).first
    message = f"no {kind} here is called {code(name.text)}, and without it the job cannot start"
    related = {definition.name: f"the {kind}"} if definition else {}
    return Problem(name, message, f"did you mean {code(meant)}?", related, fix=unsafe_fix(SetValue(name, meant)))
