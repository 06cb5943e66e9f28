"""Builds small manifests, and reads their views."""

from jobs_lint.kinds.registry import built_in_kinds
from jobs_lint.syntax.extents import split
from jobs_lint.syntax.source import Source
from jobs_lint.targets import Targets
from jobs_lint.workspace.workspace import Workspace


def view(text, **releases):
    """The first object in a file."""
    targets = Targets().updated({name.replace("_", "-"): release for name, release in releases.items()})
    workspace = Workspace([], built_in_kinds(), lambda path: targets)
    return workspace.load(next(split(Source("job.yaml", text)))).resources[0]


def manifest(api_version, kind, spec, name="fit"):
    return f"apiVersion: {api_version}\nkind: {kind}\nmetadata: {{name: {name}}}\nspec: {{{spec}}}\n"


def template(container="name: main", pod=""):
    return f"template: {{spec: {{{pod} containers: [{{image: base, {container}}}]}}}}"


def replicated(name, entry="", spec="", step="", container=""):
    return f"{{name: {name}, {entry} template: {{{step} spec: {{{spec} {template(f'name: node, {container}')}}}}}}}"


def injected(text, **releases):
    group = view(text, **releases).groups[-1]
    variables = group.injected_variables(group.pod.containers[0], group.sample_indexes[-1])
    return {name: value.text for name, value in variables.items() if name != "PYTHONUNBUFFERED"}
