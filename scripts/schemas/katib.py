"""Katib's Experiment, as its webhook decodes it. The CRD itself takes anything."""

from scripts.schemas.notation import Definitions, record, resource


def definitions() -> Definitions:
    return {
        # The webhook drops a key that it does not know, and refuses a value of the wrong type.
        "Experiment": {**resource("ExperimentSpec"), "x-ignores-unknown-keys": True},
        "ExperimentSpec": record(
            objective="Objective",
            algorithm="Algorithm",
            earlyStopping="Algorithm",
            parameters="[Parameter]",
            nasConfig="NasConfig",
            trialTemplate="TrialTemplate",
            metricsCollectorSpec="MetricsCollector",
            parallelTrialCount="int32",
            maxTrialCount="int32",
            maxFailedTrialCount="int32",
            resumePolicy="string",
        ),
        "Setting": record(name="string", value="string"),
        "Algorithm": record(algorithmName="string", algorithmSettings="[Setting]"),
        "Objective": record(
            type="string",
            goal="number",
            objectiveMetricName="string",
            additionalMetricNames="[string]",
            metricStrategies="[Setting]",
        ),
        **_search_space(),
        **_trial_template(),
        **_metrics_collector(),
    }


def _search_space() -> Definitions:
    return {
        "Parameter": record(name="string", parameterType="string", feasibleSpace="FeasibleSpace"),
        "FeasibleSpace": record(min="string", max="string", step="string", list="[string]", distribution="string"),
        "NasConfig": record(graphConfig="GraphConfig", operations="[Operation]"),
        "GraphConfig": record(numLayers="int32", inputSizes="[int32]", outputSizes="[int32]"),
        "Operation": record(operationType="string", parameters="[Parameter]"),
    }


def _trial_template() -> Definitions:
    return {
        "TrialTemplate": record(
            trialSpec={"type": "object"},
            configMap="TemplateSource",
            trialParameters="[TrialParameter]",
            primaryContainerName="string",
            primaryPodLabels="{string}",
            successCondition="string",
            failureCondition="string",
            retain="boolean",
        ),
        "TemplateSource": record(configMapName="string", configMapNamespace="string", templatePath="string"),
        "TrialParameter": record(name="string", description="string", reference="string"),
    }


def _metrics_collector() -> Definitions:
    return {
        "MetricsCollector": record(collector="Collector", source="MetricsSource"),
        "Collector": record(kind="string", customCollector="kubernetes:Container"),
        "MetricsSource": record(fileSystemPath="MetricsPath", httpGet="MetricsEndpoint", filter="MetricsFilter"),
        "MetricsPath": record(path="string", kind="string", format="string"),
        "MetricsEndpoint": record(
            path="string", port="int-or-string", host="string", scheme="string", httpHeaders="[Setting]"
        ),
        "MetricsFilter": record(metricsFormat="[string]"),
    }
