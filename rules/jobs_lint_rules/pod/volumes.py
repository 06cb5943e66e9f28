"""Volumes of every source, and their mounts."""

from collections.abc import Iterator

from jobs_lint.kubernetes.names import is_subdomain
from jobs_lint.kubernetes.pods import Container, Pod
from jobs_lint.kubernetes.quantities import parse_quantity, quantity
from jobs_lint.rule import Node, Problem, Severity, code
from jobs_lint_rules._names import DNS_LABEL, LABEL_SELECTOR, NO_BACKSTEPS, RELATIVE, SUBDOMAIN, annotations, labels
from jobs_lint_rules._tables import (
    Rows,
    Table,
    at_most_one,
    between,
    exactly_one,
    matching,
    must,
    one_of,
    repeats,
    required,
    under,
    when,
)
from jobs_lint_rules.groups import POD
from jobs_lint_rules.pod.env import VOLUME_PATHS, downward_rows

_MODE = must(lambda mode: 0 <= mode <= 0o777, "is not a file mode", "write it in octal with a leading 0, as in `0644`")
_FILE_PATH = (required, RELATIVE, NO_BACKSTEPS, must(lambda path: path[:2] != "..", "begins with `..`", "rename it"))
_KEYS_AS_FILES: Rows = {"items.*.key": required, "items.*.path": _FILE_PATH, "items.*.mode": _MODE}
_DOWNWARD_FILES: Rows = {
    "items.*": exactly_one("fieldRef", "resourceFieldRef"),
    "items.*.path": _FILE_PATH,
    "items.*.mode": _MODE,
    "items.*.resourceFieldRef.containerName": required,
    **under("items.*", downward_rows(VOLUME_PATHS)),
}
_HOST_PATH_TYPES = ("DirectoryOrCreate", "Directory", "FileOrCreate", "File", "Socket", "CharDevice", "BlockDevice")
_DRIVER = must(
    lambda name: len(name) <= 63 and is_subdomain(name.lower()), "is not a valid driver name", "use a domain name"
)


def _claim(spec: Node) -> Problem | None:
    modes, storage = spec["accessModes"], spec.get("resources", "requests", "storage")
    if storage.absent or ((size := quantity(storage)) is not None and size <= 0):
        return Problem(storage, "the claim asks for no storage", "set `resources.requests.storage`")
    if len({mode.text for mode in modes if mode}) > 1 and any(mode.text == "ReadWriteOncePod" for mode in modes):
        return Problem(modes, "`ReadWriteOncePod` cannot be combined with another mode", "keep one mode")
    return None


def _azure_disk(disk: Node) -> Problem | None:
    start = "/subscriptions/" if disk["kind"].text == "Managed" else "https://"
    if disk["diskURI"].text and not disk["kind"].unknown and not disk["diskURI"].text.startswith(start):
        return Problem(disk["diskURI"], f"this kind of disk needs a URI that begins with {code(start)}", "correct it")
    return None


def _distinct_files(projected: Node) -> Problem | None:
    sources = [entry for source in projected["sources"] for entry in source.entries]
    for path, first in repeats(item["path"] for source in sources for item in source["items"]):
        return Problem(path, f"two sources write {code(path.text)}", "give each its own path", {first: "first here"})
    return None


_SOURCES: Rows = {
    "": at_most_one(),
    "name": (required, DNS_LABEL),
    "emptyDir.sizeLimit": must(lambda size: (parse_quantity(str(size)) or 0) >= 0, "is negative", "use a size above 0"),
    "hostPath.path": (required, NO_BACKSTEPS),
    "hostPath.type": one_of(*_HOST_PATH_TYPES),
    "persistentVolumeClaim.claimName": required,
    "nfs.server": required,
    "nfs.path": (required, must(lambda path: path[0] == "/", "must be an absolute path", "begin it with `/`")),
    "secret.secretName": required,
    "configMap.name": required,
    "secret|configMap|downwardAPI|projected.defaultMode": _MODE,
    **under("secret|configMap", _KEYS_AS_FILES),
    **under("downwardAPI", _DOWNWARD_FILES),
    "projected": _distinct_files,
    "projected.sources.*": at_most_one(),
    "projected.sources.*.secret|configMap.name": required,
    **under("projected.sources.*.secret|configMap", _KEYS_AS_FILES),
    **under("projected.sources.*.downwardAPI", _DOWNWARD_FILES),
    "projected.sources.*.serviceAccountToken.path": _FILE_PATH,
    "projected.sources.*.serviceAccountToken.expirationSeconds": between(600, 2**32),
    "csi.driver": (required, _DRIVER),
    "csi.nodePublishSecretRef.name": (required, SUBDOMAIN),
    "ephemeral.volumeClaimTemplate": required,
    "ephemeral.volumeClaimTemplate.metadata.labels": labels,
    "ephemeral.volumeClaimTemplate.metadata.annotations": annotations,
    "ephemeral.volumeClaimTemplate.metadata.name|namespace": must(
        lambda _: False, "cannot be set on a claim template", "remove it"
    ),
    **under(
        "ephemeral.volumeClaimTemplate.spec",
        {
            "": _claim,
            "accessModes": required,
            "accessModes.*": one_of(
                "ReadWriteOnce", "ReadOnlyMany", "ReadWriteMany", "ReadWriteOncePod", even_empty=True
            ),
            "volumeMode": one_of("Filesystem", "Block", even_empty=True),
            "storageClassName|volumeAttributesClassName": SUBDOMAIN,
            "dataSource|dataSourceRef": when("kind", ["PersistentVolumeClaim"], needs="apiGroup", negate=True),
            "dataSource|dataSourceRef.name|kind": required,
            "dataSource|dataSourceRef.apiGroup": SUBDOMAIN,
            **under("selector", LABEL_SELECTOR),
        },
    ),
    "image.pullPolicy": one_of("Always", "IfNotPresent", "Never"),
    "gitRepo.repository": required,
    "gitRepo.directory": (RELATIVE, NO_BACKSTEPS),
    "gcePersistentDisk.pdName": required,
    "awsElasticBlockStore|cinder|portworxVolume.volumeID": required,
    "gcePersistentDisk|awsElasticBlockStore.partition": between(0, 255),
    "azureFile.secretName|shareName": required,
    "azureDisk": _azure_disk,
    "azureDisk.diskName|diskURI": required,
    "azureDisk.cachingMode": one_of("None", "ReadOnly", "ReadWrite", even_empty=True),
    "azureDisk.kind": one_of("Shared", "Dedicated", "Managed", even_empty=True),
    "cephfs|rbd.monitors": required,
    "rbd.image": required,
    "glusterfs.endpoints|path": required,
    "iscsi.targetPortal": required,
    "iscsi.iqn": (
        required,
        must(matching(r"(iqn\.\d{4}-\d\d\.|eui\.|naa\.).+"), "is not an iSCSI name", "use `iqn.…`"),
    ),
    "iscsi|fc.lun": between(0, 255),
    "fc": (exactly_one("targetWWNs", "wwids"), when("lun", [None], forbids="targetWWNs")),
    "cinder.secretRef.name": required,
    "flexVolume.driver": required,
    "vsphereVolume.volumePath": required,
}
_VOLUME = Table("Volume", _SOURCES)


@POD.rule(Severity.ERROR)
def invalid_volume(pod: Pod) -> list[Problem]:
    """A volume or a mount is not valid.

    The pod is refused. A volume has one source with its required fields, file modes are octal, and paths inside
    a volume are relative and stay inside it.
    """
    # Before 1.35 the API server drops an image volume without looking at it.
    volumes = (one for one in pod.spec["volumes"] if "image" not in one.fields or pod.targets.kubernetes >= (1, 35))
    return [problem for volume in volumes for problem in _VOLUME.problems(volume)]


_MOUNTS = Table(
    "Container",
    {
        "volumeMounts.*.name|mountPath": required,
        "volumeMounts.*.subPath|subPathExpr": (RELATIVE, NO_BACKSTEPS),
        "volumeMounts.*.mountPropagation": one_of("None", "HostToContainer", "Bidirectional", even_empty=True),
        "volumeMounts.*.recursiveReadOnly": one_of("Disabled", "IfPossible", "Enabled", even_empty=True),
        "volumeDevices.*.name": required,
        "volumeDevices.*.devicePath": (required, NO_BACKSTEPS),
    },
)
_NEEDS_READ_ONLY = when("readOnly", [True], forbids="recursiveReadOnly", negate=True)
_NEEDS_NO_PROPAGATION = when("mountPropagation", ["HostToContainer", "Bidirectional"], forbids="recursiveReadOnly")


def _recursive_read_only(mount: Node) -> Problem | None:
    if mount["recursiveReadOnly"].text == "Disabled":
        return None
    return _NEEDS_READ_ONLY(mount) or _NEEDS_NO_PROPAGATION(mount)


_MOUNT_OPTIONS = Table("VolumeMount", {"": (at_most_one("subPath", "subPathExpr"), _recursive_read_only)})


@invalid_volume.also
def _mounts(container: Container) -> Iterator[Problem]:
    yield from _MOUNTS.problems(container.node)
    for mount in container.node["volumeMounts"]:
        yield from _MOUNT_OPTIONS.problems(mount)
        privileged = container.node.get("securityContext", "privileged")
        if (both := mount["mountPropagation"]).text == "Bidirectional" and not container.pod.partial:
            if privileged.absent or privileged.value is False:
                yield Problem(both, "`Bidirectional` needs a privileged container", "use `HostToContainer`")
    for name in (device["name"] for device in container.node["volumeDevices"]):
        volume = container.pod.volume(name.text)
        if container.pod.spec["hostUsers"].value is False:
            yield Problem(name, "a pod with `hostUsers: false` cannot have block devices", "remove one of them")
        elif volume and volume["persistentVolumeClaim"].absent and volume["ephemeral"].absent:
            yield Problem(name, f"volume {code(name.text)} is not a claim, so it cannot be a device", "use a claim")
        elif name and any(mount["name"].text == name.text for mount in container.node["volumeMounts"]):
            yield Problem(name, f"volume {code(name.text)} is both a device and a mount", "keep one of them")
