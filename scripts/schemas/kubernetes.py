"""Pods, batch jobs and autoscalers, from each release of the `kubernetes` client."""

import ast
import re
from pathlib import Path

from scripts.schemas.notation import Definitions, Schema, dated, keyed, of, reachable, record
from scripts.schemas.packages import model_sources

CLIENTS = (
    "19.15.0 20.13.0 21.7.0 22.6.0 23.6.0 24.2.0 25.3.0 26.1.0 27.2.0 28.1.0 29.0.0 30.1.0 31.0.0 32.0.1 33.1.0 "
    "34.1.0 35.0.0 36.0.3"
)
ROOTS = ["Job", "CronJob", "HorizontalPodAutoscaler", "HorizontalPodAutoscalerV1", "PersistentVolumeClaim"]

# The client's models lose these four distinctions.
QUANTITIES = {"limits", "requests", "overhead", "sizeLimit", "divisor", "averageValue", "MetricTarget.value"}
INT64 = {
    *("activeDeadlineSeconds", "terminationGracePeriodSeconds", "tolerationSeconds", "expirationSeconds", "seconds"),
    *("runAsUser", "runAsGroup", "fsGroup", "supplementalGroups", "startingDeadlineSeconds", "generation"),
    "deletionGracePeriodSeconds",
}
FREE_FORM = {"status", "managedFields"}
# The lists whose items a CRD keeps distinct: their keys, and the first minor release that says so.
LIST_KEYS: dict[str, tuple[int, str]] = {
    "Container.ports": (19, "containerPort protocol"),
    "EphemeralContainer.ports": (23, "containerPort protocol"),
    "PodSpec.topologySpreadConstraints": (19, "topologyKey whenUnsatisfiable"),
    "PodSpec.hostAliases": (30, "ip"),
    **dict.fromkeys(("PodSpec.resourceClaims", "PodSpec.schedulingGates", "ResourceRequirements.claims"), (26, "name")),
    **{
        f"PodSpec.{field}": (30, "name")
        for field in ("containers", "initContainers", "ephemeralContainers", "volumes", "imagePullSecrets")
    },
    **{
        f"{container}.{field}": (30, key)
        for container in ("Container", "EphemeralContainer")
        for field, key in (("env", "name"), ("volumeMounts", "mountPath"), ("volumeDevices", "devicePath"))
    },
}
# A CRD describes only these fields of the metadata in a template.
TEMPLATE_METADATA = ("name", "namespace", "labels", "annotations", "finalizers")
TEMPLATES = ("PodTemplateSpec", "JobTemplateSpec", "PersistentVolumeClaimTemplate", "PersistentVolumeClaim")
# The client's model names for each definition, best first.
PREFIXES = ("CoreV1", "V2", "V2beta2", "V1", "V1beta1")


def definitions(scratch: Path) -> Definitions:
    return dated({f"1.{client.split('.')[0]}": _release(client, scratch) for client in CLIENTS.split()})


def _release(client: str, scratch: Path) -> Definitions:
    classes = model_sources(f"kubernetes=={client}", "kubernetes/client/models/", scratch)
    minor = int(client.split(".")[0])
    found: Definitions = {}
    for prefix in PREFIXES:
        for name, source in classes.items():
            if re.match(f"{prefix}[A-Z]", name):
                found.setdefault(_short(name), _model(_short(name), source, minor))
    found["HorizontalPodAutoscalerSpecV1"] = _model("", classes["V1HorizontalPodAutoscalerSpec"], minor)
    found["HorizontalPodAutoscalerV1"] = _model("", classes["V1HorizontalPodAutoscaler"], minor)
    found["HorizontalPodAutoscalerV1"]["properties"]["spec"] = of("HorizontalPodAutoscalerSpecV1")
    if minor == 19:  # the client is of a later patch release than the operators that used this API
        found["ProjectedVolumeSource"]["required"] = ["sources"]
    metadata = found["ObjectMeta"]["properties"]
    found["TemplateMeta"] = record(
        **{name: form if name in TEMPLATE_METADATA else {**form, "x-built-in": True} for name, form in metadata.items()}
    )
    for template in TEMPLATES:
        found[template]["properties"]["metadata"] = of("TemplateMeta")
    return reachable(found, ROOTS)


def _short(name: str) -> str:
    return re.sub(r"^(Core)?V\d+(beta\d+)?", "", name)


def _table(source: str, name: str) -> dict[str, str]:
    found = re.search(rf"(?s){name} = (\{{.*?\}})", source)
    return ast.literal_eval(found[1]) if found else {}


def _model(model: str, source: str, minor: int) -> Schema:
    names, types = _table(source, "attribute_map"), _table(source, "openapi_types")
    required = [name for python, name in names.items() if f"`{python}`, must not be `None`" in source]
    fields = {}
    for python, name in names.items():
        fields[name] = of(_kind(types[python], model, name))
        since, keys = LIST_KEYS.get(f"{model}.{name}", (99, ""))
        if minor >= since:
            fields[name] |= keyed(*keys.split())
    return record(" ".join(required), **fields)


def _kind(python: str, model: str, field: str) -> str:
    if field in FREE_FORM and python != "str":
        return "any"
    if inner := re.fullmatch(r"list\[(.*)\]", python):
        return f"[{_kind(inner[1], model, field)}]"
    if inner := re.fullmatch(r"dict[(\[]str, (.*)[)\]]", python):
        return f"{{{_kind(inner[1], model, field)}}}"
    if python == "str" and QUANTITIES & {field, f"{model}.{field}"}:
        return "quantity"
    if python == "int":
        return "int64" if field in INT64 else "int32"
    simple = {"str": "string", "datetime": "string", "bool": "boolean", "object": "int-or-string"}
    return simple.get(python) or _short(python)
