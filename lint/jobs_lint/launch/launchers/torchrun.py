"""torchrun, and `tune run`, which takes the same options."""

import re
from functools import cached_property

from jobs_lint.launch.launchers.base import Launch
from jobs_lint.launch.launchers.options import NOT_KNOWN, CommandLine, Option, default, read_flags
from jobs_lint.launch.values import Environment, Note, Value

SWITCHES = ("standalone", "m", "module", "no-python", "run-path", "use-env", "virtual-local-rank")
VALUED = (
    *("nnodes", "nproc-per-node", "node-rank", "master-addr", "master-port", "local-addr"),
    *("rdzv-backend", "rdzv-endpoint", "rdzv-id", "rdzv-conf", "max-restarts", "monitor-interval"),
)


def read_line(words: list[Value]) -> CommandLine:
    line = read_flags(words, lambda name: 0 if name in SWITCHES else 1)
    return line._replace(flags=[flag._replace(name=_in_full(flag.name)) for flag in line.flags])


def _in_full(name: str) -> str:
    """argparse takes any prefix that fits only one option."""
    fitting = [option for option in (*VALUED, "standalone") if option.startswith(name)]
    return fitting[0] if len(name) > 2 and len(fitting) == 1 else name


def from_environment(environment: Environment, name: str, fallback: str) -> Option:
    """Each option has a variable: `--node-rank` is `PET_NODE_RANK`."""
    variable = f"PET_{name.upper().replace('-', '_')}"
    value = environment.get(variable)
    if value is None:
        return default(f"--{name}", fallback)
    copied = value.noted(Note.INJECTED)
    return Option(copied.written.string.name if copied and copied.written else variable, value)


class Torchrun(Launch):
    launcher = "torchrun"

    def _option(self, name: str, fallback: str) -> Option:
        if flag := self.line.get(name):
            return flag
        return from_environment(self.program.environment, name, fallback) if self.line.is_complete else NOT_KNOWN

    @cached_property
    def nodes(self) -> Option:
        return self._option("nnodes", "1")

    @cached_property
    def processes(self) -> Option:
        return self._option("nproc-per-node", "1")

    @cached_property
    def rank(self) -> Option:
        return self._option("node-rank", "0")

    @cached_property
    def backend(self) -> Option:
        return default("--rdzv-backend", "c10d") if self.standalone else self._option("rdzv-backend", "static")

    @property
    def run_id(self) -> Option:
        return self._option("rdzv-id", "none")

    @cached_property
    def standalone(self) -> Option | None:
        return self.line.get("standalone")

    @property
    def host(self) -> Option:
        return self._address[0]

    @property
    def port(self) -> Option:
        return self._address[1]

    @cached_property
    def _address(self) -> tuple[Option, Option]:
        endpoint = self._option("rdzv-endpoint", "")
        if endpoint.text != "":
            return split_endpoint(endpoint)
        if self.backend.text == "static":
            return self._option("master-addr", "127.0.0.1"), self._option("master-port", "29500")
        if self.backend.text == "c10d":  # it does not read the master's address
            return default("--rdzv-endpoint", "localhost"), NOT_KNOWN
        return NOT_KNOWN, NOT_KNOWN


class TuneRun(Torchrun):
    launcher = "tune run"

    @cached_property
    def _address(self) -> tuple[Option, Option]:
        """With no endpoint it runs standalone, whatever else is set."""
        endpoint = self._option("rdzv-endpoint", "")
        return split_endpoint(endpoint) if endpoint.text != "" else (default("--rdzv-endpoint", "localhost"), NOT_KNOWN)

    @cached_property
    def backend(self) -> Option:
        return default("--rdzv-backend", "c10d") if self.host.is_default else super().backend


def split_endpoint(endpoint: Option) -> tuple[Option, Option]:
    colon = re.search(r":[^:\]]*$", endpoint.value.outline)
    if not colon:
        return endpoint, NOT_KNOWN
    host, port = endpoint.value.slice(0, colon.start()), endpoint.value.slice(colon.start() + 1)
    return endpoint._replace(value=host), endpoint._replace(value=port)
