"""Which keys a Secret or a ConfigMap will have, and the objects from which a controller writes a Secret."""

from collections.abc import Iterator

from jobs_lint.kubernetes.objects import SECRET, KubernetesObject
from jobs_lint.syntax.nodes import Node

# Each occurs in the kinds that make a Secret: ExternalSecret, SealedSecret, SecretProviderClass and many more.
SECRET_MAKERS = ("Secret", "Certificate", "OnePasswordItem")

_DATA_FIELDS = ("data", "stringData", "binaryData")
# Annotations under any other domain may ask a controller to add keys.
_PASSIVE_DOMAINS = (
    *("kubectl.kubernetes.io", "app.kubernetes.io", "config.kubernetes.io", "helm.sh", "meta.helm.sh"),
    *("argocd.argoproj.io", "reloader.stakater.com", "openshift.io"),
)


def keys_of(item: KubernetesObject) -> dict[str, Node]:
    """The entries that are written, by their keys."""
    return {name: entry for field in _DATA_FIELDS for name, entry in item.node[field].fields.items()}


def lacks_key(item: KubernetesObject, key: str) -> bool:
    """False where a template, a patch or a controller may add it. One with no data is there to be filled."""
    keys = keys_of(item)
    if not keys or key in keys or _is_managed(item):
        return False
    fields = [item.node[field] for field in _DATA_FIELDS]
    return not any(field.open or field.text or field.items for field in fields)


def made_secrets(item: KubernetesObject) -> Iterator[tuple[str, str]]:
    """A word of its kind, with each name that it may give a Secret. Its own name is empty if that is unknown."""
    if item.identity == SECRET:
        return
    for word in (word for word in SECRET_MAKERS if word in item.kind):
        yield word, item.name.text
        yield from ((word, node.text) for node in item.spec.walk() if node.name in ("name", "secretName") and node.text)


def _is_managed(item: KubernetesObject) -> bool:
    annotations, labels, sort = item.metadata["annotations"], item.metadata["labels"], item.node["type"]
    domains = [name.partition("/")[0] for name in annotations.fields if "/" in name]
    return (
        annotations.open
        or any(domain not in _PASSIVE_DOMAINS for domain in domains)
        or any("inject" in name for name in labels.fields)
        or not item.metadata["ownerReferences"].absent
        or sort.text == "kubernetes.io/service-account-token"
    )
