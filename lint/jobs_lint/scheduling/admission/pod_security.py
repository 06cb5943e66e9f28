"""The level of Pod Security that a namespace enforces, and how a pod breaks it."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from jobs_lint.kubernetes.objects import NAMESPACE, KubernetesObject
from jobs_lint.kubernetes.pods import Container
from jobs_lint.kubernetes.workloads import PodGroup
from jobs_lint.syntax.nodes import Node
from jobs_lint.targets import Release
from jobs_lint.wording import code

_ENFORCE = "pod-security.kubernetes.io/enforce"
_ON_SINCE = (1, 23)
_BASELINE_CAPABILITIES = (
    *("AUDIT_WRITE", "CHOWN", "DAC_OVERRIDE", "FOWNER", "FSETID", "KILL", "MKNOD", "NET_BIND_SERVICE"),
    *("SETFCAP", "SETGID", "SETPCAP", "SETUID", "SYS_CHROOT"),
)
_RESTRICTED_VOLUMES = (
    *("configMap", "csi", "downwardAPI", "emptyDir", "ephemeral", "image", "persistentVolumeClaim", "projected"),
    "secret",
)
# What is allowed, and from which version.
_SELINUX_TYPES = {
    **dict.fromkeys(("container_t", "container_init_t", "container_kvm_t"), (1, 0)),
    "container_engine_t": (1, 31),
}
_SYSCTLS = {
    "kernel.shm_rmid_forced": (1, 0),
    **{
        f"net.ipv4.{name}": since
        for since, names in (
            ((1, 0), "ip_local_port_range tcp_syncookies ping_group_range ip_unprivileged_port_start"),
            ((1, 27), "ip_local_reserved_ports"),
            ((1, 29), "tcp_keepalive_time tcp_fin_timeout tcp_keepalive_intvl tcp_keepalive_probes"),
            ((1, 32), "tcp_rmem tcp_wmem"),
        )
        for name in names.split()
    },
}
_APP_ARMOR = "container.apparmor.security.beta.kubernetes.io/"
_SECCOMP = ("seccomp.security.alpha.kubernetes.io/pod", "container.seccomp.security.alpha.kubernetes.io/")


class Standard(NamedTuple):
    label: Node  # its text is the level
    oldest: Release  # the version of the rules is from this
    newest: Release  # to this; they differ only where it is unknown
    fills_omissions: bool  # OpenShift completes a pod's security context before it is judged

    @property
    def is_restricted(self) -> bool:
        return self.label.text == "restricted"


class Breach(NamedTuple):
    node: Node
    what: str  # such as "`hostIPC: true`"


def standard_for(job: KubernetesObject) -> Standard | None:
    """None where nothing is known to be enforced."""
    namespace, release = job.neighbours.named(NAMESPACE, job.namespace.text).found, job.targets.kubernetes
    if not namespace or release < _ON_SINCE:
        return None
    labels = namespace.metadata["labels"]
    if labels[_ENFORCE].text not in ("baseline", "restricted"):
        return None
    version = labels[f"{_ENFORCE}-version"]
    oldest, newest = (release, release) if version.absent or version.text == "latest" else ((1, 0), release)
    if pinned := re.fullmatch(r"v1\.([0-9]{1,4})", version.text):
        oldest = newest = min((1, int(pinned[1])), release)
    is_openshift = any(name.startswith("openshift.io/sa.scc.") for name in namespace.metadata["annotations"].fields)
    return Standard(labels[_ENFORCE], oldest, newest, is_openshift)


def breaches(group: PodGroup, standard: Standard) -> Iterator[Breach]:
    """What a pod has, and must not."""
    pod, spec = group.pod, group.pod.spec
    yield from _switched_on(spec["hostNetwork"], spec["hostPID"], spec["hostIPC"])
    for volume in spec["volumes"]:
        for source in (entry for entry in volume.entries if entry and entry.name != "name"):
            if source.name == "hostPath" or (standard.is_restricted and source.name not in _RESTRICTED_VOLUMES):
                yield Breach(source.key, f"`{source.name}` volumes")
    for name in (sysctl["name"] for sysctl in spec.get("securityContext", "sysctls")):
        if name and not _is_allowed(name, _SYSCTLS, standard):
            yield _value(name, "the sysctl")
    yield from _in_annotations(pod.metadata["annotations"], standard)
    yield from _in_context(spec["securityContext"], spec, standard)
    for container in pod.all_containers:
        yield from _in_context(container.node["securityContext"], spec, standard)
        yield from _in_container(container, standard)


def omissions(container: Container, standard: Standard) -> list[str]:
    """The settings that a container's security context must have, and lacks."""
    spec, own = container.pod.spec, container.node["securityContext"]
    if not standard.is_restricted or standard.fills_omissions:
        return []
    shared, dropped = spec["securityContext"], own.get("capabilities", "drop")
    since = standard.oldest if _is_judged_as_linux(spec, standard) else ()
    may_drop_all = dropped.open or any(one.unknown or one.text == "ALL" for one in dropped)
    lacks = {
        "allowPrivilegeEscalation: false": since >= (1, 8) and own["allowPrivilegeEscalation"].absent,
        "capabilities: {drop: [ALL]}": since >= (1, 22) and not may_drop_all,
        "runAsNonRoot: true": _shares_users(spec) and own["runAsNonRoot"].absent and shared["runAsNonRoot"].absent,
        "seccompProfile: {type: RuntimeDefault}": (
            since >= (1, 19) and own["seccompProfile"].absent and shared["seccompProfile"].absent
        ),
    }
    return [setting for setting, is_lacking in lacks.items() if is_lacking]


def _in_annotations(annotations: Node, standard: Standard) -> Iterator[Breach]:
    for entry in (entry for entry in annotations.entries if entry.text):
        is_confined = entry.text == "runtime/default" or entry.text.startswith("localhost/")
        if entry.name.startswith(_APP_ARMOR) and not is_confined:
            yield _value(entry, "the AppArmor profile")
        if entry.name.startswith(_SECCOMP) and standard.newest < (1, 19) and entry.text == "unconfined":
            yield _value(entry, "the seccomp profile")


def _in_context(context: Node, spec: Node, standard: Standard) -> Iterator[Breach]:
    """The fields that a pod's security context and a container's both have."""
    yield from _switched_on(context.get("windowsOptions", "hostProcess"))
    if (profile := context.get("appArmorProfile", "type")).text == "Unconfined":
        yield _value(profile, "the AppArmor profile")
    if (profile := context.get("seccompProfile", "type")).text == "Unconfined" and standard.oldest >= (1, 19):
        yield _value(profile, "the seccomp profile")
    for option in (context.get("seLinuxOptions", name) for name in ("user", "role", "type")):
        if option.text and not (option.name == "type" and _is_allowed(option, _SELINUX_TYPES, standard)):
            yield _value(option, f"the SELinux {option.name}")
    if standard.is_restricted and _shares_users(spec):
        if context["runAsNonRoot"].value is False:
            yield _setting(context["runAsNonRoot"])
        if context["runAsUser"].integer == 0 and standard.oldest >= (1, 23):
            yield _setting(context["runAsUser"])


def _in_container(container: Container, standard: Standard) -> Iterator[Breach]:
    spec, context = container.pod.spec, container.node["securityContext"]
    since = standard.oldest if standard.is_restricted and _is_judged_as_linux(spec, standard) else ()
    yield from _switched_on(context["privileged"])
    if since >= (1, 8):
        yield from _switched_on(context["allowPrivilegeEscalation"])
    allowed = ("NET_BIND_SERVICE",) if since >= (1, 22) else _BASELINE_CAPABILITIES
    added = context.get("capabilities", "add")
    yield from (_value(one, "the capability") for one in added if one and one.text not in allowed)
    yield from (_setting(port["hostPort"]) for port in container.node["ports"] if port["hostPort"].integer)
    if context["procMount"].text == "Unmasked" and (_shares_users(spec) or standard.is_restricted):
        yield _setting(context["procMount"])
    if standard.oldest >= (1, 34):
        probes = (container.node[f"{name}Probe"] for name in ("liveness", "readiness", "startup"))
        for handler in (*probes, *container.node["lifecycle"].entries):
            hosts = (handler.get(sort, "host") for sort in ("httpGet", "tcpSocket"))
            yield from (Breach(host, "a `host` in a probe or a hook") for host in hosts if host.text)


def _shares_users(spec: Node) -> bool:
    """A pod with a user namespace of its own may be excused."""
    return spec["hostUsers"].absent or spec["hostUsers"].value is True


def _is_judged_as_linux(spec: Node, standard: Standard) -> bool:
    system = spec.get("os", "name")
    return system.absent or system.text == "linux" or standard.newest < (1, 25)


def _is_allowed(name: Node, allowed: dict[str, tuple[int, int]], standard: Standard) -> bool:
    return name.text in allowed and allowed[name.text] <= standard.newest


def _switched_on(*switches: Node) -> Iterator[Breach]:
    return (_setting(switch) for switch in switches if switch.value is True)


def _setting(node: Node) -> Breach:
    return Breach(node, code(f"{node.name}: {node.text}"))


def _value(node: Node, noun: str) -> Breach:
    return Breach(node, f"{noun} {code(node.text)}")
