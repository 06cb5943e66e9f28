"""Security contexts."""

from collections.abc import Iterator

from jobs_lint.kubernetes.pods import Container, Pod
from jobs_lint.rule import Node, Problem, Severity, code
from jobs_lint_rules._names import NO_BACKSTEPS, RELATIVE
from jobs_lint_rules._tables import Rows, Table, between, is_empty, matching, must, one_of, repeats, required, when
from jobs_lint_rules.groups import POD

_ID = between(0, 2**31 - 1)
_SEGMENT = r"[a-z0-9](?:[-_a-z0-9]*[a-z0-9])?"


def _names_its_file(profile: Node) -> Problem | None:
    file = profile["localhostProfile"]
    if profile["type"].text == "Localhost" and (file.absent if profile.name == "seccompProfile" else is_empty(file)):
        return Problem(profile["type"], "a `Localhost` profile needs `localhostProfile`", "name the profile's file")
    return None


_SHARED: Rows = {
    "runAsUser|runAsGroup": _ID,
    "seccompProfile|appArmorProfile": (
        _names_its_file,
        when("type", ["RuntimeDefault", "Unconfined"], forbids="localhostProfile"),
    ),
    "seccompProfile|appArmorProfile.type": (required, one_of("RuntimeDefault", "Localhost", "Unconfined")),
    "seccompProfile.localhostProfile": (RELATIVE, NO_BACKSTEPS),
    "appArmorProfile.localhostProfile": must(lambda name: name == name.strip(), "has spaces around it", "remove them"),
}


def _distinct_sysctls(sysctls: Node) -> Problem | None:
    for name, first in repeats(item["name"] for item in sysctls):
        return Problem(name, f"sysctl {code(name.text)} is set twice", "remove one", {first: "first set here"})
    return None


def _escalation(context: Node) -> Problem | None:
    switch = context["allowPrivilegeEscalation"]
    powers = [name for name in context.get("capabilities", "add") if name.text == "CAP_SYS_ADMIN"]
    powers += [context["privileged"]] if context["privileged"].value is True else []
    if switch.value is False and powers:
        message = f"allowPrivilegeEscalation cannot be false with {code(powers[0].name or powers[0].text)}"
        return Problem(switch, message, "remove one of them", {powers[0]: "set here"})
    return None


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
        "sysctls.*.name": (
            required,
            must(
                matching(rf"{_SEGMENT}(?:[./]{_SEGMENT})*", 253),
                "is not a sysctl",
                "write it like `net.core.somaxconn`",
            ),
        ),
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
    if context := pod.spec["securityContext"]:
        yield from _POD.problems(context)
        for name in (item["name"] for item in context["sysctls"]):
            for field, prefixes in _HOST_SYSCTLS.items():
                if pod.spec[field].value is True and name.text.replace("/", ".").startswith(prefixes):
                    message = f"sysctl {code(name.text)} cannot be set with {field}"
                    yield Problem(name, message, "set it on the node", {pod.spec[field]: "set here"})


@invalid_security_context.also
def _of_container(container: Container) -> Iterator[Problem]:
    if context := container.node["securityContext"]:
        yield from _CONTAINER.problems(context)
        own_users = container.pod.spec["hostUsers"]
        if context["procMount"].text == "Unmasked" and (own_users.absent or own_users.value is True):
            yield Problem(
                context["procMount"], "`Unmasked` needs `hostUsers: false`", "add it to the pod, or remove this"
            )
