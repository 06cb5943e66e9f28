"""Finds our objects in a document, inside wrappers too, and gives each its view."""

from collections.abc import Iterator

from jobs_lint.kinds import registry as kinds
from jobs_lint.kinds.autoscaler import Autoscaler, JobDefinition, Scaling, aims_at_training
from jobs_lint.kinds.batch import BatchJob, JobSet
from jobs_lint.kinds.flyte import FlyteTask
from jobs_lint.kinds.katib import Experiment
from jobs_lint.kinds.other import OtherObject
from jobs_lint.kinds.pipelines.compiled import Pipeline, PipelineVersion, Platform, is_pipeline, is_platform
from jobs_lint.kinds.pipelines.components import ComponentFile, component_kind
from jobs_lint.kinds.trainer import Runtime, TrainJob
from jobs_lint.kinds.training_operator.hosts import master_hosts
from jobs_lint.kinds.training_operator.jobs import PyTorchJob, TrainingJob
from jobs_lint.kinds.training_operator.selectors import selectors_in_pods
from jobs_lint.kinds.unserved import Unserved, is_served, meant_kind
from jobs_lint.kubernetes.objects import KubernetesObject
from jobs_lint.kubernetes.pods import Workload
from jobs_lint.launch.processes import launches_of
from jobs_lint.syntax.nodes import Node, written
from jobs_lint.views.base import Context, Resource, View

_VIEWS: dict[str, type[KubernetesObject]] = {
    **dict.fromkeys(kinds.JOB_KINDS, TrainingJob),
    **dict.fromkeys(kinds.RUNTIME_KINDS, Runtime),
    "PyTorchJob": PyTorchJob,
    "TrainJob": TrainJob,
    "JobSet": JobSet,
    "Job": BatchJob,
    "CronJob": BatchJob,
    "HorizontalPodAutoscaler": Autoscaler,
}
_ARGO = ("spec.templates.*.resource.manifest", "spec.workflowSpec.templates.*.resource.manifest")
# Where each kind keeps other objects, as mappings or as strings.
_WRAPPERS = {
    "Experiment": ("spec.trialTemplate.trialSpec",),
    "Trial": ("spec.runSpec",),
    "AppWrapper": ("spec.components.*.template", "spec.resources.GenericItems.*.generictemplate"),
    "ConfigMap": ("data.*",),
    **dict.fromkeys(("Workflow", "WorkflowTemplate", "ClusterWorkflowTemplate", "CronWorkflow"), _ARGO),
}


def is_python_yaml(root: Node) -> bool:
    """Whether the KFP SDK, and not kubectl, reads or writes this document."""
    return "apiVersion" not in root.fields and bool(component_kind(root) or is_pipeline(root) or is_platform(root))


def views_of(resource: Resource) -> Iterator[View]:
    yield resource
    yield from resource.parts()
    if isinstance(resource, Workload):
        yield from selectors_in_pods(resource)
        yield from master_hosts(resource)
        yield from launches_of(resource)
    if isinstance(resource, PyTorchJob) and resource.elastic_policy["metrics"]:
        yield Scaling(resource.elastic_policy, resource)


def recognise(node: Node, context: Context, strings: list[Node]) -> Iterator[Resource]:
    """Strings that may hold further documents are added to `strings`."""
    if node.items and node.owner is context.document.root:  # a JSON array of objects
        for item in (item for item in node if "apiVersion" in item.fields):
            yield from recognise(item, context, strings)
    elif "apiVersion" in node.fields or ("kind" in node.fields and "spec" in node.fields):
        yield from _kubernetes(node, context, strings)
    elif kind := component_kind(node):
        yield ComponentFile(node, context, kind)
    elif is_pipeline(node):
        yield Pipeline(node, context)
    elif is_pipeline(inner := node["pipelineSpec"] or node["pipeline_spec"]):
        yield Pipeline(inner, context, "PipelineJob")
    elif is_platform(node):
        yield Platform(node, context)
    elif template := FlyteTask.template_in(node):
        yield FlyteTask(template, context)


def _kubernetes(node: Node, context: Context, strings: list[Node]) -> Iterator[Resource]:
    kind, version = node["kind"].text, node["apiVersion"]
    if kind.endswith("List") and node["items"]:
        for item in node["items"]:
            yield from recognise(item, context, strings)
    elif kind in _WRAPPERS:
        yield from _unwrap(node, context, strings)
    elif kind == "HorizontalPodAutoscaler" and not aims_at_training(node):
        yield OtherObject(node, context, kind)
    elif kind in _VIEWS and is_served(kind, version, context.targets):
        yield _VIEWS[kind](node, context, kind)
    elif meant := meant_kind(node):
        yield Unserved(node, context, meant)
    elif kind == "CustomResourceDefinition" and JobDefinition.describes_job(node):
        yield JobDefinition(node, context, kind)
    elif kind == "PipelineVersion" and kinds.group_of(version.text) == "pipelines.kubeflow.org":
        yield (wrapper := PipelineVersion(node, context, kind))
        if spec := wrapper.spec["pipelineSpec"]:
            yield (pipeline := Pipeline(spec, context, kind))
            if platform := wrapper.spec["platformSpec"]:
                yield Platform(platform, context, pipeline)
    else:
        yield OtherObject(node, context, kind)


def _creates(holder: Node) -> bool:
    """An Argo step that gets, patches or deletes an object gives only a part of it."""
    return holder.name != "resource" or holder["action"].text in ("", "create", "apply", "replace")


def _unwrap(node: Node, context: Context, strings: list[Node]) -> Iterator[Resource]:
    kind = node["kind"].text
    for path in _WRAPPERS[kind]:
        found = [node]
        for step in path.split("."):
            found = [
                child
                for one in found
                if _creates(one)
                for child in ((*one, *one.entries) if step == "*" else (one[step],))
            ]
        for inner in found:
            if written(inner).string:
                strings.append(written(inner))
                continue
            for resource in recognise(inner, context._replace(wrapped=True), strings) if inner else ():
                if kind == "Experiment" and isinstance(resource, Workload):
                    yield Experiment(node, context, resource)
                yield resource
