"""Objects that hold a job and are not checked themselves."""

from collections.abc import Callable, Iterator

from jobs_lint.kinds.records import ANY_VERSION, Held, KindRecord, Markers, Version
from jobs_lint.kubernetes.objects import KubernetesObject
from jobs_lint.syntax.nodes import Node

FAMILY = "Searched for jobs"
_CREATING_ACTIONS = ("", "create", "apply", "replace")


class Wrapper(KubernetesObject):
    @property
    def concerns_us(self) -> bool:
        return False


class ConfigMap(Wrapper):
    keeps_findings = True  # it holds scripts and settings


def wrapper_kind(
    group: str, name: str, holds: Callable[[Node], Iterator[Held]], view: type[Wrapper] = Wrapper
) -> KindRecord:
    # It needs no markers: the job inside has its own.
    return KindRecord(group, name, FAMILY, (Version(ANY_VERSION, view),), Markers(), holds=holds)


def _in_config_map(node: Node) -> Iterator[Held]:
    return map(Held, node["data"].entries)


def _in_app_wrapper(node: Node) -> Iterator[Held]:
    spec = node["spec"]
    yield from (Held(component["template"]) for component in spec["components"])
    yield from (Held(item["generictemplate"]) for item in spec.get("resources", "GenericItems"))


def _in_workflow(node: Node) -> Iterator[Held]:
    for step in (*node.get("spec", "templates"), *node.get("spec", "workflowSpec", "templates")):
        # A step that gets, patches or deletes an object gives only a part of it.
        if step.get("resource", "action").text in _CREATING_ACTIONS:
            yield Held(step.get("resource", "manifest"))


RECORDS = (
    wrapper_kind("", "ConfigMap", _in_config_map, ConfigMap),
    wrapper_kind("workload.codeflare.dev", "AppWrapper", _in_app_wrapper),
    wrapper_kind("mcad.ibm.com", "AppWrapper", _in_app_wrapper)._replace(is_qualified=True),
    wrapper_kind("argoproj.io", "Workflow", _in_workflow),
    wrapper_kind("argoproj.io", "WorkflowTemplate", _in_workflow),
    wrapper_kind("argoproj.io", "ClusterWorkflowTemplate", _in_workflow),
    wrapper_kind("argoproj.io", "CronWorkflow", _in_workflow),
)
