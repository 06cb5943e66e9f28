"""A Cloud Storage bucket is mounted without the sidecar that serves it."""

from collections.abc import Iterator

from jobs_lint.kubernetes.objects import CLAIM, PERSISTENT_VOLUME, KubernetesObject
from jobs_lint.kubernetes.pods import Pod
from jobs_lint.rule import Node, Problem, Put, Severity, code, unsafe_fix
from jobs_lint_rules.groups import POD

_DRIVER = "gcsfuse.csi.storage.gke.io"
_ANNOTATION = "gke-gcsfuse/volumes"
_SIDECAR = "gke-gcsfuse-sidecar"


@POD.rule(Severity.WARNING)
def missing_fuse_sidecar(pod: Pod) -> Iterator[Problem]:
    """A pod mounts a Cloud Storage FUSE volume without the annotation that injects its sidecar.

    The driver needs `gke-gcsfuse/volumes: "true"` on the pod itself, not on the job. Without it the mount fails,
    and the pod holds its node in ContainerCreating. A claim is followed to its PersistentVolume where the repository
    has both.
    """
    job, annotation = pod.resource, pod.metadata["annotations"][_ANNOTATION]
    if not pod.spec["volumes"].items or not isinstance(job, KubernetesObject) or _may_get_the_sidecar(pod, annotation):
        return
    mounted = {mount["name"].text for container in pod.all_containers for mount in container.node["volumeMounts"]}
    for volume in pod.spec["volumes"]:
        if volume["name"] and volume["name"].text in mounted and (driver := _fuse_driver(volume, job)):
            yield _problem(pod, job, volume, driver)
            return


def _may_get_the_sidecar(pod: Pod, annotation: Node) -> bool:
    if pod.partial or annotation.unknown or annotation.text.lower() == "true" or not pod.lists_every_container:
        return True
    return pod.spec["initContainers"].open or any(one.name.text == _SIDECAR for one in pod.all_containers)


def _fuse_driver(volume: Node, job: KubernetesObject) -> Node | None:
    source = volume["csi"] or _source_of_claim(volume.get("persistentVolumeClaim", "claimName"), job)
    # A mount that is shared by a node's pods is served by a pod of its own.
    if source and source["driver"].text == _DRIVER and source.get("volumeAttributes", "sharedMount").absent:
        return source["driver"]
    return None


def _source_of_claim(name: Node, job: KubernetesObject) -> Node | None:
    claim = job.neighbours.named(CLAIM, name.text, job.namespace.text).found
    volume = claim and job.neighbours.named(PERSISTENT_VOLUME, claim.spec["volumeName"].text).found
    return volume.spec["csi"] if volume else None


def _problem(pod: Pod, job: KubernetesObject, volume: Node, driver: Node) -> Problem:
    name, annotation = volume["name"], pod.metadata["annotations"][_ANNOTATION]
    message = f"volume {code(name.text)} is a Cloud Storage FUSE bucket, but the pod gets no sidecar to mount it"
    related = {driver: "the driver"}
    if annotation:
        return Problem(annotation, message, 'set it to `"true"`', related)
    if misplaced := job.metadata["annotations"][_ANNOTATION]:
        related[misplaced.key] = "this does not reach the pods"
    fix = unsafe_fix(Put(pod.node, ("metadata", "annotations", _ANNOTATION), "true"))
    return Problem(name, message, f'annotate the pod template with `{_ANNOTATION}: "true"`', related, fix=fix)
