"""Builds JobSets for the tests of their rules."""

from tests.rules.manifests import resource, step


def job(name="node", *, after=None, status="Complete", metadata=None, **fields):
    """A replicated job. `after` lists the jobs that it depends on."""
    entry = step("main", None, **fields)
    entry["template"]["metadata"] = metadata
    dependencies = [{"name": one, "status": status} for one in after] if isinstance(after, list) else after
    return {**entry, "name": name, "dependsOn": dependencies}


def as_runtime(item):
    return resource("trainer.kubeflow.org/v1alpha1", "ClusterTrainingRuntime", {"template": {"spec": item["spec"]}})
