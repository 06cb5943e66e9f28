"""Compiled pipelines, from the protobuf descriptors in `kfp-pipeline-spec` and `kfp-kubernetes`."""

import importlib
import sys
from pathlib import Path
from typing import Any

from scripts.schemas.notation import Definitions, Schema, of, record, resource
from scripts.schemas.packages import pip

VERSION = "2.18.2"
# The first backend that knows each field. An executor's Kubernetes keys are dated in kinds/pipelines/executor_keys.py.
SINCE = {
    "CachingOptions.cacheKey": "2.4",
    "ComponentSpec.singlePlatformSpecs": "2.4",
    "SinglePlatformSpec.pipelineConfig": "2.4",
    "SinglePlatformSpec.config": "2.4",
    "SinglePlatformSpec.platform": "2.4",
    "PipelineConfig.workspace": "2.14",
    "ComponentSpec.taskConfigPassthroughs": "2.15",
    "ParameterSpec.literals": "2.16",
    "PipelineConfig.activeDeadlineSeconds": "2.17",
    "PipelineConfig.resourceTtlOnCompletion": "2.17",
    "PipelineConfig.resourceTtlOnFailure": "2.17",
    "PipelineConfig.resourceTtlOnSuccess": "2.17",
    "RetryPolicy.policy": "2.18",
}
WELL_KNOWN: Definitions = {
    "Struct": {"type": "object"},
    "ListValue": {"type": "array"},
    "Value": {},
    "Duration": of("string", format="proto-duration"),
}
# Protobuf's JSON form lets numbers be quoted.
NUMBER = {"type": ["number", "string"], "format": "proto-number"}
INTEGER = {"type": ["integer", "string"], "format": "proto-integer"}
# Only older backends have these, so the packages do not describe them.
FORMER_PIPELINE_CONFIG = {
    "semaphoreKey": of("string") | {"x-since": "2.5", "x-until": "2.14"},
    "mutexName": of("string") | {"x-since": "2.5", "x-until": "2.14"},
    "resourceTtl": INTEGER | {"x-since": "2.5", "x-until": "2.16"},
}


def definitions(scratch: Path) -> Definitions:
    pip("install", "--target", scratch / "kfp", f"kfp-kubernetes=={VERSION}", f"kfp-pipeline-spec=={VERSION}")
    sys.path.insert(0, str(scratch / "kfp"))
    spec = importlib.import_module("kfp.pipeline_spec.pipeline_spec_pb2")
    platform = importlib.import_module("kfp.kubernetes.kubernetes_executor_config_pb2")
    found: Definitions = {}
    for message in (spec.PipelineSpec, spec.PlatformSpec, spec.PipelineDeploymentConfig):
        _message(message.DESCRIPTOR, found)
    # To protobuf this field is any JSON. The backend decodes it afterwards, less strictly.
    found["PipelineSpec"]["properties"]["deploymentSpec"] = of("PipelineDeploymentConfig")
    found["PipelineDeploymentConfig"]["x-ignores-unknown-keys"] = True
    found["PipelineConfig"]["properties"] |= FORMER_PIPELINE_CONFIG
    executor = _message(platform.KubernetesExecutorConfig.DESCRIPTOR, found)
    found["PlatformDeploymentConfig"]["properties"]["executors"]["additionalProperties"] = executor
    text_fields = "pipelineName versionName displayName description codeSourceURL pipelineSpecURI"
    found["PipelineVersion"] = resource(
        record(
            "pipelineSpec",
            pipelineSpec="any",
            platformSpec="any",
            tags="{string}",
            **dict.fromkeys(text_fields.split(), "string"),
        )
    )
    return found


def _message(message: Any, found: Definitions) -> Schema:
    if message.file.package == "google.protobuf":
        return dict(WELL_KNOWN.get(message.name, {}))
    name = message.full_name.removeprefix("ml_pipelines.")
    if name not in found:
        found[name] = {}
        fields = {field.json_name: _field(field, found) for field in message.fields}
        for field, form in fields.items():
            if since := SINCE.get(f"{message.name}.{field}"):
                form["x-since"] = since
        found[name] = record(**fields)
        if choices := [[field.json_name for field in one.fields] for one in message.oneofs if len(one.fields) > 1]:
            found[name]["x-at-most-one-of"] = choices
    return of(name)


def _field(field: Any, found: Definitions) -> Schema:
    if field.message_type and field.message_type.GetOptions().map_entry:
        return {"type": "object", "additionalProperties": _field(field.message_type.fields_by_name["value"], found)}
    if field.message_type:
        form = _message(field.message_type, found)
    elif field.enum_type:
        values = field.enum_type.values
        form = {"type": ["string", "integer"], "enum": [value.name for value in values] + [v.number for v in values]}
    elif field.cpp_type in (field.CPPTYPE_STRING, field.CPPTYPE_BOOL):
        form = of("string" if field.cpp_type == field.CPPTYPE_STRING else "boolean")
    else:
        form = dict(NUMBER if field.cpp_type in (field.CPPTYPE_DOUBLE, field.CPPTYPE_FLOAT) else INTEGER)
    return {"type": "array", "items": form} if field.is_repeated else form
