"""An object's apiVersion, kind and metadata."""

from collections.abc import Iterator

from jobs_lint.kinds.autoscaler import Autoscaler
from jobs_lint.kinds.registry import API_VERSIONS, RETIRED_VERSIONS
from jobs_lint.kinds.unserved import Unserved
from jobs_lint.kubernetes.pods import Workload
from jobs_lint.rule import Problem, SetValue, Severity, code, dotted, listing, safe_fix
from jobs_lint_rules._names import DNS_LABEL, QUALIFIED_NAME, SUBDOMAIN, annotations, label_problems
from jobs_lint_rules._tables import Table
from jobs_lint_rules.groups import SCHEMA

_METADATA = Table("ObjectMeta", {"namespace": DNS_LABEL, "annotations": annotations, "finalizers.*": QUALIFIED_NAME})
# The controller puts the name in a label, and a CronJob first adds 11 characters to it.
_LONGEST_NAMES = {"Job": 63, "CronJob": 52}


@SCHEMA.rule(Severity.ERROR)
def invalid_metadata(item: Workload | Autoscaler) -> Iterator[Problem]:
    """An object's name, namespace, labels or annotations are not valid.

    The API server refuses the object. A label value, for one, has at most 63 characters and no `/` or spaces.
    """
    yield from _METADATA.problems(item.metadata)
    yield from label_problems(item.metadata["labels"])
    name = item.name
    if name.text:
        if problem := SUBDOMAIN(name):
            yield problem
        elif len(name.text) > (longest := _LONGEST_NAMES.get(item.kind, 253)):
            yield Problem(name, f"the name has {len(name.text)} characters", f"shorten it to {longest}")
    elif not name.unknown and item.metadata["generateName"].absent and not item.context.wrapped:
        yield Problem(name, f"the {item.kind} has no name", "add `metadata.name` or `metadata.generateName`")


def _is_retired(item: Unserved) -> bool:
    version = item.api_version
    return version in API_VERSIONS[item.meant] or version.rpartition("/")[2] in RETIRED_VERSIONS.get(item.meant, ())


@SCHEMA.rule(Severity.ERROR)
def unknown_kind(item: Unserved) -> Iterator[Problem]:
    """The kind or apiVersion is a near miss of a training job's.

    kubectl answers "no matches for kind". Another project's kind of the same name, in its own API group, is
    left alone.
    """
    kind, version = item.node["kind"], item.node["apiVersion"]
    if kind.absent:
        yield Problem(kind, "the object has no `kind`", f"add `kind: {item.meant}`")
    elif kind.text != item.meant:
        fix = safe_fix(SetValue(kind, item.meant)) if kind.text.lower() == item.meant.lower() else None
        message = f"there is no kind {code(kind.text)}: did you mean {code(item.meant)}?"
        yield Problem(kind, message, f"use {code(item.meant)}", fix=fix)
    elif not _is_retired(item):
        message = f"{item.meant} is not in {code(version.text)}" if version else "the object has no `apiVersion`"
        yield Problem(version, message, f"use {listing(item.served_versions or API_VERSIONS[item.meant])}")


@SCHEMA.rule(Severity.ERROR)
def removed_api_version(item: Unserved) -> Iterator[Problem]:
    """The target release does not serve this kind at this apiVersion.

    kubectl answers "no matches for kind". Fields often moved between versions, so the rest of the object is
    checked only once the version is current.
    """
    if item.node["kind"].text != item.meant or not _is_retired(item):
        return
    version, served = item.node["apiVersion"], API_VERSIONS[item.meant].get(item.api_version)
    advice = f"use {listing(item.served_versions)}" if item.served_versions else "target a release that has it"
    if not served:
        yield Problem(version, f"{item.meant} is no longer served at {code(version.text)}", advice)
        return
    span = (
        f"from {served.target} {dotted(served.first)}"
        if served.first > (0,)
        else f"until {served.target} {dotted(served.last)}"
    )
    yield Problem(version, f"{item.meant} is served at {code(version.text)} only {span}", advice, target=served.target)
