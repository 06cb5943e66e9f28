"""Builds a job around a command, and hands back what a rule would be shown."""

import json

from jobs_lint.config.settings import Options
from jobs_lint.engine.inputs import Input
from jobs_lint.engine.linter import Linter, Plan
from jobs_lint.launch.runs import PodRun
from jobs_lint.rule import Catalogue, Severity
from jobs_lint_rules import all_rules


def runs_in(text):
    catalogue, runs = Catalogue(), []

    @catalogue.group("probes").rule(Severity.WARNING)
    def probe(run: PodRun):
        runs.append(run)
        return []

    linter = Linter(Plan(lambda: (*all_rules(), probe), Options(select=["probe"]), []))
    assert linter.check(Input("job.yaml", data=text.encode())).failures == []
    return runs


def config_map(name, data, **more):
    return {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": name}, "data": data, **more}


def pod_run(command, *, env=None, files=None, at="/scripts", volume=None, spec=None, objects=(), **fields):
    """A batch Job's container. `files` are in a ConfigMap that is mounted `at` a folder."""
    container = {"name": "main", "image": "example.com/train:1.0", "command": command}
    pod = {"restartPolicy": "Never", "containers": [container]}
    if env:
        container["env"] = env if isinstance(env, list) else [{"name": name, "value": env[name]} for name in env]
    if files:
        container["volumeMounts"] = [{"name": "files", "mountPath": at}]
        pod["volumes"] = [{"name": "files", "configMap": {"name": "files", **(volume or {})}}]
        objects = [*objects, config_map("files", files)]
    container.update(fields)
    spec = {"template": {"spec": pod}, **(spec or {})}
    job = {"apiVersion": "batch/v1", "kind": "Job", "metadata": {"name": "fit"}, "spec": spec}
    (run,) = runs_in("\n---\n".join(json.dumps(one, indent=1, ensure_ascii=False) for one in (job, *objects)))
    return run


def shown(value):
    """With `?` for each unknown part."""
    return value.outline.replace("\0", "?")


def lines(run, name="run"):
    """The arguments of each program of that name."""
    return [[shown(word) for word in program.arguments] for program in run.trace.programs if program.name == name]
