"""Security contexts."""

import re
from collections.abc import Iterator

from jobs_lint.kubernetes.pods import Container, Pod
from jobs_lint.rule import Node, Problem, Severity, code
from jobs_lint_rules._names import NO_BACKSTEPS, RELATIVE, UNPADDED
from jobs_lint_rules._tables import (
    Rows,
    Table,
    between,
    forbids,
    is_empty,
    must,
    one_of,
    repeats,
    required,
    when,
)
from jobs_lint_rules.groups import POD

_ID = between(0, 2**31 - 1)
_SEGMENT = r"[a-z0-9](?:[-_a-z0-9]*[a-z0-9])?"


def _names_its_file(profile: Node) -> Problem | None:
    file = profile["localhostProfile"]
    # Kubernetes lets an empty name pass for seccomp, but not for AppArmor.
    lacks_file = file.absent if profile.name == "seccompProfile" else is_empty(file)
    if profile["type"].text == "Localhost" and lacks_file:
        return Problem(profile["type"], "a `Localhost` profile needs `localhostProfile`", "name the profile's file")
    return None


_SHARED: Rows = {
    "runAsUser|runAsGroup": _ID,
    "seccompProfile|appArmorProfile": (
        _names_its_file,
        forbids("localhostProfile", when("type", "RuntimeDefault", "Unconfined")),
    ),
    "seccompProfile|appArmorProfile.type": (required, one_of("RuntimeDefault", "Localhost", "Unconfined")),
    "seccompProfile.localhostProfile": (RELATIVE, NO_BACKSTEPS),
    "appArmorProfile.localhostProfile": UNPADDED,
}


def _is_sysctl(name: str) -> bool:
    return len(name) <= 253 and bool(re.fullmatch(rf"{_SEGMENT}(?:[./]{_SEGMENT})*", name))


def _distinct_sysctls(sysctls: Node) -> Problem | None:
    for name, first in repeats(item["name"] for item in sysctls):
        return Problem(name, f"sysctl {code(name.text)} is set twice", "remove one", {first: "first set here"})
    return None


def _escalation(context: Node) -> Problem | None:
    switch, power = context["allowPrivilegeEscalation"], _escalating_setting(context)
    if switch.value is False and power:
        message = f"allowPrivilegeEscalation cannot be false with {code(power.name or power.text)}"
        return Problem(switch, message, "remove one of them", {power: "set here"})
    return None


def _escalating_setting(context: Node) -> Node | None:
    for capability in context.get("capabilities", "add"):
        if capability.text == "CAP_SYS_ADMIN":
            return capability
    return context["privileged"] if context["privileged"].value is True else None


_POD = Table(
    "PodSecurityContext",
    _SHARED,
    {
        "fsGroup": _ID,
        "supplementalGroups.*": _ID,
        "fsGroupChangePolicy": one_of("OnRootMismatch", "Always", even_empty=True),
        "supplementalGroupsPolicy": one_of("Merge", "Strict", even_empty=True),
        "seLinuxChangePolicy": one_of("Recursive", "MountOption", even_empty=True),
        "sysctls": _distinct_sysctls,
        "sysctls.*.name": (required, must(_is_sysctl, "is not a sysctl", "write it like `net.core.somaxconn`")),
    },
)
_CONTAINER = Table(
    "SecurityContext", _SHARED, {"": _escalation, "procMount": one_of("Default", "Unmasked", even_empty=True)}
)
# The sysctls that a pod cannot set while it shares that namespace with its node.
_HOST_SYSCTLS = {"hostNetwork": ("net.",), "hostIPC": ("kernel.shm", "kernel.msg", "kernel.sem", "fs.mqueue.")}


@POD.rule(Severity.ERROR)
def invalid_security_context(pod: Pod) -> Iterator[Problem]:
    """A security context is not valid.

    The pod is refused. User and group ids are not negative, a `Localhost` profile names its file, and a
    privileged container cannot also forbid privilege escalation.
    """
    context = pod.spec["securityContext"]
    yield from _POD.problems(context)
    for sysctl in context["sysctls"]:
        yield from _shared_with_the_node(sysctl["name"], pod)


def _shared_with_the_node(sysctl: Node, pod: Pod) -> Iterator[Problem]:
    for field, prefixes in _HOST_SYSCTLS.items():
        if pod.spec[field].value is True and sysctl.text.replace("/", ".").startswith(prefixes):
            message = f"sysctl {code(sysctl.text)} cannot be set with {field}"
            yield Problem(sysctl, message, "set it on the node", {pod.spec[field]: "set here"})


@invalid_security_context.also
def _of_container(container: Container) -> Iterator[Problem]:
    context = container.node["securityContext"]
    yield from _CONTAINER.problems(context)
    proc_mount, host_users = context["procMount"], container.pod.spec["hostUsers"]
    if proc_mount.text == "Unmasked" and (host_users.absent or host_users.value is True):
        yield Problem(proc_mount, "`Unmasked` needs `hostUsers: false`", "add it to the pod, or remove this")
