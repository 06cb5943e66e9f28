"""The sidecar that collects a cluster's history."""

from collections.abc import Iterator

from jobs_lint.kinds.ray.clusters import ClusterSpec
from jobs_lint.rule import Node, Problem, code, listing
from jobs_lint_rules._tables import is_empty, required
from jobs_lint_rules.admission.ray._problems import managed

_MANAGED = (
    *("POD_IP", "FQ_RAY_IP", "RAY_CLUSTER_NAME", "RAY_CLUSTER_NAMESPACE", "RAY_ROLE"),
    *("OWNER_KIND", "OWNER_NAME", "EVENTS_PORT"),
)
_AZURE_KEY, _AZURE_URL = "AZURE_STORAGE_CONNECTION_STRING", "AZURE_STORAGE_ACCOUNT_URL"
_NEEDED = {"GCS": ["GCS_BUCKET"], "S3": ["S3_REGION"], "ALIYUNOSS": ["OSS_BUCKET", "OSS_ENDPOINT", "OSS_REGION"]}
_NEEDED_BY_AZURE = {"connection_string": [_AZURE_KEY], "workload_identity": [_AZURE_URL], "default": [_AZURE_URL]}


def collector_problems(cluster: ClusterSpec) -> Iterator[Problem]:
    options = cluster.options.collector
    if cluster.node["historyServerOptions"] and (problem := required(options)):
        yield problem
    if not options:
        return
    if problem := required(options["image"]):
        yield problem
    env = options["env"]
    yield from managed(env, "name", _MANAGED, options)
    if not env.open and all(item["name"] for item in env):
        yield from _storage(env)


def _storage(env: Node) -> Iterator[Problem]:
    variables = {item["name"].text: item for item in env}
    if "STORAGE_BACKEND" not in variables or is_empty(backend := variables["STORAGE_BACKEND"]["value"]):
        message = "the collector has no literal `STORAGE_BACKEND`, so KubeRay refuses the cluster"
        yield Problem(env, message, "add it under `env`, with a `value` such as `s3` or `gcs`")
        return
    given = {name for name, item in variables.items() if not (is_empty(item["value"]) and item["valueFrom"].absent)}
    needed, joint = _NEEDED.get(backend.text.upper(), []), "and"
    if backend.text.upper() == "AZUREBLOB":
        mode = variables.get("AZURE_STORAGE_AUTH_MODE", env)["value"].text.strip().lower()
        either = [] if given & {_AZURE_KEY, _AZURE_URL} else [_AZURE_KEY, _AZURE_URL]
        needed, joint = _NEEDED_BY_AZURE.get(mode, either), "or"
    if lacking := [name for name in needed if name not in given]:
        message = f"the backend {code(backend.text)} needs {listing(lacking, joint)}, so KubeRay refuses the cluster"
        yield Problem(backend, message, "add it under the collector's `env`")
