"""Whole Katib Experiments that the webhook accepts, to build cases from."""

from tests.rules.manifests import batch_job, named, resource

RATE = "${trialParameters.rate}"
LEARNING_RATE = {"name": "lr", "parameterType": "double", "feasibleSpace": {"min": "0.01", "max": "0.1"}}
CONDITIONS = {"successCondition": "status.done", "failureCondition": "status.failed"}
IN_CONFIG_MAP = {"configMapName": "trials", "configMapNamespace": "ml", "templatePath": "fit.yaml"}


def uses(**references):
    return [{"name": name, "reference": reference} for name, reference in references.items()]


def trial(job=None, **metadata):
    """A job as a trial, which has no name."""
    return named(job or batch_job(args=[RATE], pod={"restartPolicy": "Never"}), None, **metadata)


def sweep(job=None, spec=None, **template):
    """Other fields go in `trialTemplate`."""
    fields = {
        "objective": {"type": "minimize", "objectiveMetricName": "loss"},
        "algorithm": {"algorithmName": "random"},
        "parameters": [LEARNING_RATE],
        "trialTemplate": {
            "primaryContainerName": "main",
            "trialParameters": uses(rate="lr"),
            "trialSpec": trial(job),
            **template,
        },
    }
    return resource("kubeflow.org/v1beta1", "Experiment", fields | (spec or {}), "sweep")


def stored(text, key="fit.yaml", **template):
    """A ConfigMap, and an Experiment whose trial is in it."""
    config_map = {**resource("v1", "ConfigMap", None, "trials", namespace="ml"), "data": {key: text}}
    return [config_map, sweep(**{"trialSpec": None, "configMap": IN_CONFIG_MAP, **CONDITIONS, **template})]


def collecting(kind, job=None, custom=None, **source):
    collector = {"collector": {"kind": kind, "customCollector": custom}, "source": source or None}
    return sweep(job, {"metricsCollectorSpec": collector})
