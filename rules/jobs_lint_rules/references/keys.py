"""A pod reads a key that its Secret or ConfigMap does not have."""

import re
from collections.abc import Iterator

from jobs_lint.kinds.data_objects import keys_of, lacks_key
from jobs_lint.kubernetes.references import Reference
from jobs_lint.rule import Problem, SetValue, Severity, code, suggest, unsafe_fix
from jobs_lint.slips import meant_by
from jobs_lint.views.base import Resource
from jobs_lint_rules._references import definition_where, faults
from jobs_lint_rules.groups import REFERENCES

_KEY = re.compile(r"[-._a-zA-Z0-9]+")


@REFERENCES.rule(Severity.WARNING)
def missing_data_key(user: Resource) -> Iterator[Problem]:
    """A pod reads a key that the repository's Secret or ConfigMap lacks.

    With such a variable, or such an entry under a volume's `items`, the container never starts. A `subPath` mounts
    an empty folder in place of the file. Correct the key, add it, or set `optional: true`. Nothing is said of an
    object that is empty, or that a controller, a patch, a generator or a template may add to.
    """
    return faults(user, _missing_key)


def _missing_key(reference: Reference) -> Problem | None:
    key, name = reference.key, reference.key_name
    if not key or reference.is_optional or not _KEY.fullmatch(name):
        return None
    definition = definition_where(reference, lambda one: lacks_key(one, name))
    if not definition or reference.user.neighbours.is_generated(reference.kind, reference.name.text):
        return None
    outcome = "an empty folder is mounted in its place" if key.name == "subPath" else "the container never starts"
    message = f"the {definition.kind} {code(reference.name.text)} has no key {code(name)}, so {outcome}"
    # A value that has lost its colon reads as a key, and must not be shown.
    keys = [one for one, entry in keys_of(definition).items() if _KEY.fullmatch(one) and not entry.absent]
    related = {definition.name: f"the {definition.kind}"}
    if key.text == name and (meant := meant_by(name, keys)):
        return Problem(key, message, f"did you mean {code(meant)}?", related, fix=unsafe_fix(SetValue(key, meant)))
    return Problem(key, message, suggest(name, keys, "add it, or use") or "add it", related)
