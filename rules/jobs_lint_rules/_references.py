"""What the rules about references share."""

import os
from collections.abc import Callable, Iterator
from pathlib import PurePath

from jobs_lint.kubernetes.objects import KubernetesObject
from jobs_lint.kubernetes.references import Reference
from jobs_lint.rule import Problem
from jobs_lint.views.base import Resource
from jobs_lint.views.lookups import Scope

# Folders that hold what many jobs use. A folder of any other name may be another team's, or another example's.
_SHARED_FOLDERS = {
    *("platform", "infra", "infrastructure", "cluster", "base", "common", "shared", "setup", "resources"),
    *("k8s", "kubernetes", "manifests", "deploy", "config", "configs", "configmaps", "secrets"),
    *("storage", "volumes", "claims", "pvc", "pvcs"),
}


def faults(user: Resource, check: Callable[[Reference], Problem | None]) -> Iterator[Problem]:
    """Without those that a template, such as a runtime, has by itself: they are reported there."""
    for reference in user.references:
        if reference.name.text and (problem := check(reference)) and not is_left_to_template(reference, check):
            yield problem


def is_left_to_template(reference: Reference, check: Callable[[Reference], object]) -> bool:
    written = reference.template.references if reference.template else ()
    return any(one.place == reference.place and check(one) for one in written)


def definition_where(reference: Reference, test: Callable[[KubernetesObject], object]) -> KubernetesObject | None:
    """A definition that is meant, if the test holds for every one that may be."""
    lookup, neighbours = reference.lookup, reference.user.neighbours
    definitions = lookup.candidates if lookup.may_exist else None
    if not definitions or not all(map(test, definitions)):
        return None
    if lookup.scope > Scope.FOLDER and neighbours.unnamed(reference.kind).within(Scope.FOLDER).may_exist:
        return None
    if lookup.is_complete:  # then there is no other
        return definitions[0]
    return next((one for one in definitions if _is_meant(one, reference.user)), None)


def _is_meant(definition: KubernetesObject, user: Resource) -> bool:
    """Whether anything but its name ties a definition to the object that may use it."""
    folder, home = (os.path.abspath(os.path.dirname(one.node.source.path)) for one in (definition, user))
    if folder == home:
        return True
    theirs, ours = definition.namespace, user.node.get("metadata", "namespace")
    if theirs.unknown != ours.unknown:
        return False
    if theirs.text == ours.text and ours.text not in ("", "default"):
        return True
    steps = PurePath(os.path.relpath(folder, home)).parts
    return all(step == os.pardir or step.lower() in _SHARED_FOLDERS for step in steps)
