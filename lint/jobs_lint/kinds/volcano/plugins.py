"""The plugins that a job turns on, with their settings."""

from typing import NamedTuple

from jobs_lint.kinds.volcano.flags import Arguments, Default, Setting
from jobs_lint.syntax.nodes import Node
from jobs_lint.targets import Release

HOSTS_FOLDER = "/etc/volcano"


class PluginFacts(NamedTuple):
    roles: tuple[str, ...] = ()  # each is a flag that names a task, and is its own default
    flags: tuple[tuple[str, Default], ...] = ()  # the others, with their defaults
    brings: tuple[str, ...] = ()  # the plugins that the webhook adds for it
    since: Release = (0,)


PLUGINS = {
    "env": PluginFacts(),
    "svc": PluginFacts(flags=(("publish-not-ready-addresses", False), ("disable-network-policy", False))),
    "ssh": PluginFacts(
        flags=(("ssh-key-file-path", "/root/.ssh"), ("ssh-private-key", ""), ("ssh-public-key", ""), ("ssh-port", 22))
    ),
    "pytorch": PluginFacts(
        ("master", "worker"),
        (("port", 23456), ("wait-master-enabled", False), ("wait-master-timeout", 300), ("wait-master-image", "")),
        brings=("svc",),
    ),
    "mpi": PluginFacts(("master", "worker"), (("port", 22),), brings=("svc", "ssh")),
    "tensorflow": PluginFacts(("ps", "worker", "chief", "evaluator"), (("port", 2222),), brings=("svc",)),
    "ray": PluginFacts(
        ("head", "worker"),
        (
            *(("headContainer", "head"), ("workerContainer", "worker")),
            *(("port", 6379), ("dashboardPort", 8265), ("clientPort", 10001)),
        ),
        brings=("svc",),
        since=(1, 13),
    ),
    "hcclrank": PluginFacts(("master", "worker")),
}
FLAG_SINCE: dict[str, Release] = {
    **dict.fromkeys(("wait-master-enabled", "wait-master-timeout", "wait-master-image"), (1, 14)),
    "ssh-port": (1, 15),
}


class Plugin:
    def __init__(self, name: str, listed: Node, key: Node, release: Release) -> None:
        self.name, self.listed, self.facts = name, listed, PLUGINS[name]
        self.key = key  # its own, or that of the plugin that brings it
        flags = {flag: value for flag, value in self.facts.flags if FLAG_SINCE.get(flag, release) <= release}
        self.defaults: dict[str, Default] = {role: role for role in self.facts.roles} | flags
        arguments = Arguments(listed, self.defaults)
        self._settings, self.stop = arguments.settings, arguments.stop

    def __getitem__(self, flag: str) -> Setting:
        setting = self._settings[flag]
        return setting if setting.is_written else setting._replace(node=self.key)


class Plugins:
    def __init__(self, node: Node, release: Release) -> None:
        self.node = node
        self.known_names = [name for name, facts in PLUGINS.items() if facts.since <= release]
        # The API server drops an entry whose value is null.
        entries = [entry for entry in node.entries if entry.name in self.known_names and not entry.absent]
        self.on = {entry.name: Plugin(entry.name, entry, entry.key, release) for entry in entries}
        for entry in entries:
            for name in PLUGINS[entry.name].brings:
                self.on.setdefault(name, Plugin(name, node[name], entry.key, release))
        # Whether a template, a patch or a fault may stand for a plugin that is not `on`.
        self.may_hide_one = node.open or any(entry.name not in self.on for entry in node.entries)

    def __contains__(self, name: str) -> bool:
        return name in self.on

    def get(self, name: str) -> Plugin | None:
        return self.on.get(name)

    def lacks(self, name: str) -> bool:
        return name not in self.on and not self.may_hide_one
