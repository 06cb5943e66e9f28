"""A container's variables and words, as the kubelet builds them."""

import re
from collections.abc import Iterator

from jobs_lint.kubernetes.objects import CONFIG_MAP, KubernetesObject
from jobs_lint.kubernetes.pods import Container
from jobs_lint.kubernetes.workloads import PodGroup
from jobs_lint.launch.strings import value_of
from jobs_lint.launch.values import UNKNOWN, Environment, Note, Part, Place, Value
from jobs_lint.syntax.nodes import Node

# A name ends at the first `)`, so the inner reference of `$(( $(N) * 8 ))` is never seen.
_REFERENCE = re.compile(r"\$\$|\$\([^)]*\)")
_ESCAPE = re.compile(r"\$\$")
_MOST_PARTS = 100  # of a variable that is referred to, so that references to references stay small
_COMPLETION_INDEX = "batch.kubernetes.io/job-completion-index"
_OWN_ADDRESSES = ("metadata.name", "status.podIP", "status.hostIP", "spec.nodeName")


def environment_of(container: Container, group: PodGroup, index: int) -> Environment:
    """`envFrom`, then `env` from the top, then what the controller appends. The last definition wins."""
    injected = {
        name: Value.of(text, Place.of(place) if place else None, name, Note.INJECTED)
        for name, (text, place) in group.injected_variables(container, index).items()
    }
    environment = _from_sources(container)
    for item in container.env:
        if not item["name"]:  # it could replace any variable above it
            environment = Environment({}, is_open=True)
        elif item["valueFrom"].absent:
            environment.variables[item["name"].text] = expand(value_of(item["value"]), environment)
        else:
            environment.variables[item["name"].text] = _from_source(item, container, injected)
    is_open = environment.is_open or container.env.open or not group.lists_every_variable
    return Environment(environment.variables | injected, is_open)


def words_of(container: Container, environment: Environment) -> list[Value]:
    words = [expand(value_of(word), environment) for word in container.words]
    if not container.joins_words:
        return words
    script = Value(part for word in words for part in (Part(" "), *word.parts, Part(" ")))
    return [Value.of("/bin/bash"), Value.of("-c"), script]


def own_host_name(group: PodGroup, index: int) -> Value:
    name = group.host_name(index) if group.pod.spec["hostNetwork"].absent else None
    return Value.of(name and name.partition(".")[0], variable="HOSTNAME", note=Note.OWN_ADDRESS)


def expand(value: Value, environment: Environment) -> Value:
    """One pass over `$(NAME)`, blind to quotes. A reference to a name that is not defined stays."""
    if "$" not in value.outline:
        return value
    parts: list[Part] = []
    done = 0
    for found in _references(value.outline):
        parts += value.parts_between(done, found.start())
        reference, name, done = value.slice(*found.span()), found[0][2:-1], found.end()
        if found[0] == "$$":
            parts += reference.slice(1).parts
        elif name in environment.variables:
            variable = environment.variables[name]
            parts += (variable if len(variable.parts) <= _MOST_PARTS else UNKNOWN).through(name, reference.use).parts
        elif re.fullmatch(r"[A-Za-z_][\w.-]*", name):
            parts.append(Part(found[0], reference.use, variable=name, note=Note.UNEXPANDED))
        else:
            parts += reference.parts
    return Value([*parts, *value.parts_between(done, len(value.outline))])


def _references(text: str) -> Iterator[re.Match[str]]:
    end = text.rfind(")") + 1  # past this, each `$(` would search the rest in vain
    yield from _REFERENCE.finditer(text, 0, end)
    yield from _ESCAPE.finditer(text, end)


def config_map(name: Node, container: Container) -> KubernetesObject | None:
    job = container.resource
    namespace = job.namespace.text if isinstance(job, KubernetesObject) else ""
    return container.neighbours.named(CONFIG_MAP, name.text, namespace).found


def _from_sources(container: Container) -> Environment:
    sources = container.node["envFrom"]
    environment = Environment({}, is_open=sources.open)
    for source in sources:
        found = config_map(source.get("configMapRef", "name"), container)
        data = found.node["data"] if found else None
        if data is None or data.open or source["prefix"].unknown:  # it could replace any variable before it
            environment = Environment({}, is_open=True)
            continue
        environment.variables.update({source["prefix"].text + entry.name: value_of(entry) for entry in data.entries})
    return environment


def _from_source(item: Node, container: Container, injected: dict[str, Value]) -> Value:
    source = item["valueFrom"]
    reference, path = source["configMapKeyRef"], source.get("fieldRef", "fieldPath")
    if reference and (found := config_map(reference["name"], container)):
        if entry := found.node["data"][reference["key"].text]:
            return value_of(entry)
    if _COMPLETION_INDEX in path.text and "JOB_COMPLETION_INDEX" in injected:
        return injected["JOB_COMPLETION_INDEX"]
    return Value.of(None, Place.of(path), note=Note.OWN_ADDRESS) if path.text in _OWN_ADDRESSES else Value.of(None)
