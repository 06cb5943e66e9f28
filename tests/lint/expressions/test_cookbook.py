"""The documented policies, on one job written as each kind."""

import re

import pytest

from tests.rules.cases import as_yaml
from tests.rules.manifests import (
    jobset,
    named,
    on_stock,
    pytorch,
    replica,
    resource,
    runtime,
    step,
    template,
    train_job,
)
from tests.rules.volcano_jobs import task, volcano
from tests.support import ROOT, check

COOKBOOK = re.search(r"(?s)## Cookbook.*?```yaml\n(.*?)```", (ROOT / "docs/policies.md").read_text())[1]
GPU, EFA, QUEUE = "nvidia.com/gpu", "vpc.amazonaws.com/efa", "kueue.x-k8s.io/queue-name"
SOUND = {"nodes": 2, "seconds": 3600, "queue": "speech-gpu", "namespace": "speech"}
LIMITS = {GPU: 8, "cpu": "64000m", "memory": "1Ti", EFA: 4}


def as_pytorch(nodes, seconds, resources):
    workers = replica(nodes - 1, resources=resources) if nodes > 1 else None
    roles = {"Master": replica(1, resources=resources), "Worker": workers}
    return [pytorch(runPolicy={"activeDeadlineSeconds": seconds}, **roles)]


def as_train_job(nodes, seconds, resources):
    return [train_job({"activeDeadlineSeconds": seconds}, numNodes=nodes), runtime(step(resources=resources))]


def as_train_job_on_stock(nodes, seconds, resources):
    return [
        on_stock("torch-distributed", {"activeDeadlineSeconds": seconds}, numNodes=nodes, resourcesPerNode=resources)
    ]


def as_jobset(nodes, seconds, resources):
    spec = {"parallelism": nodes, "completions": nodes, "activeDeadlineSeconds": seconds}
    return [jobset(step(spec=spec, resources=resources))]


def as_ray_job(nodes, seconds, resources):
    workers = {"groupName": "gpu", "replicas": nodes, "template": template(name="ray", resources=resources)}
    cluster = {"headGroupSpec": {"template": template(name="ray")}, "workerGroupSpecs": [workers]}
    spec = {"entrypoint": "python fit.py", "activeDeadlineSeconds": seconds, "rayClusterSpec": cluster}
    return [resource("ray.io/v1", "RayJob", spec)]


def as_volcano_job(nodes, seconds, resources):
    return [volcano(task(count=nodes, resources=resources, pod={"activeDeadlineSeconds": seconds}))]


@pytest.mark.parametrize(
    "form", [as_pytorch, as_train_job, as_train_job_on_stock, as_jobset, as_ray_job, as_volcano_job]
)
@pytest.mark.parametrize(
    ("changes", "limits", "broken"),
    [
        ({}, {}, []),
        ({"queue": "vision-gpu"}, {}, ["queue-by-namespace"]),
        ({"queue": None}, {}, ["queue-by-namespace"]),
        ({"queue": None, "namespace": "sandbox"}, {}, []),
        ({"nodes": 3}, {GPU: 4, "memory": "512Gi"}, ["whole-nodes"]),
        ({}, {GPU: 4, "memory": "512Gi"}, []),
        ({"seconds": 259201}, {}, ["longest-run"]),
        ({"seconds": None}, {}, ["longest-run"]),
        ({}, {"cpu": "63900m"}, ["cpus-per-gpu"]),
        ({}, {"cpu": None}, ["cpus-per-gpu"]),
        ({}, {"memory": "1025Gi"}, ["memory-per-gpu"]),
        ({}, {EFA: None}, ["fabric-for-multi-node"]),
        ({"nodes": 1}, {EFA: None}, []),
        ({}, {GPU: None, EFA: None, "cpu": 1}, []),
        ({"seconds": "${SECONDS}", "queue": "${QUEUE}"}, {"cpu": "${CPU}", GPU: "${GPUS}"}, []),
    ],
)
def test_every_kind_gets_the_same_verdict(write, form, changes, limits, broken):
    write("policies.yaml", COOKBOOK)
    write(".jobs-lint.yaml", "policies: [policies.yaml]")
    facts = SOUND | changes
    job, *others = form(facts["nodes"], facts["seconds"], {"limits": LIMITS | limits})
    job = named(job, namespace=facts["namespace"], labels={QUEUE: facts["queue"]})
    findings = check(as_yaml([job, *others]), select=["custom"]).findings
    assert [finding.rule for finding in findings] == broken
    assert not any("fails on this job" in finding.message or "?" in finding.message for finding in findings)
