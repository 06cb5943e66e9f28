"""Nodes and a namespace's objects, and jobs in the namespace `lab` that meet them."""

from tests.rules.manifests import batch_job, expression, named, pytorch, replica, resource
from tests.rules.queued import GPU

HOST, ZONE = "kubernetes.io/hostname", "topology.kubernetes.io/zone"
REQUIRED = "requiredDuringSchedulingIgnoredDuringExecution"
OURS = {"matchLabels": {"app": "fit"}}


def node(name="gpu-0", *, gpus=8, labels=None, taints=None, annotations=None, offers=None, capacity=None):
    allocatable = {"cpu": "95690m", "memory": "700Gi", "pods": 110, GPU: gpus, **(offers or {})}
    item = resource("v1", "Node", {"taints": taints}, name, labels={HOST: name, **(labels or {})})
    item["metadata"]["annotations"] = annotations
    return {**item, "status": {"allocatable": allocatable, "capacity": capacity}}


def nodes(count, name="gpu", **fields):
    return [node(f"{name}-{index}", **fields) for index in range(count)]


def pool(count, name="pool", **fields):
    return node(name, annotations={"jobs-lint/count": str(count)}, **fields)


def taint(key="team", value="ml", effect="NoSchedule"):
    return {"key": key, "value": value, "effect": effect}


def namespace(name="lab", **metadata):
    return resource("v1", "Namespace", None, name, **metadata)


def runtime_class(name="kata", **fields):
    return {**resource("node.k8s.io/v1", "RuntimeClass", None, name), "handler": name, **fields}


def priority_class(name="batch", **fields):
    return {**resource("scheduling.k8s.io/v1", "PriorityClass", None, name), "value": 1, **fields}


def in_lab(job):
    return named(job, namespace="lab")


def one_pod(limits=None, *, requests=None, container=None, **pod):
    resources = {"limits": limits, "requests": requests} if limits or requests else None
    return in_lab(batch_job(resources=resources, pod=pod, **(container or {})))


def role(count, limits=None, *, container=None, **pod):
    resources = limits and {"limits": limits}
    return replica(count, resources=resources, labels={"app": "fit"}, pod=pod, **(container or {}))


def gang(count, limits=None, **fields):
    return in_lab(pytorch(Worker=role(count, limits, **fields)))


def on_nodes_where(*terms):
    """Each term is the arguments of one expression."""
    listed = [{"matchExpressions": [expression(*term)]} for term in terms]
    return {"nodeAffinity": {REQUIRED: {"nodeSelectorTerms": listed}}}


def apart(key=HOST, selector=OURS, **fields):
    return {"podAntiAffinity": {REQUIRED: [{"topologyKey": key, "labelSelector": selector, **fields}]}}


def near(key=ZONE, selector=OURS):
    return {"podAffinity": {REQUIRED: [{"topologyKey": key, "labelSelector": selector}]}}


def spread(key=ZONE, when="DoNotSchedule", **fields):
    return [{"maxSkew": 1, "topologyKey": key, "whenUnsatisfiable": when, "labelSelector": OURS, **fields}]
