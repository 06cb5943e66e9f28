"""`accelerate launch`. A flag beats its config file."""

from functools import cached_property

from jobs_lint.launch.launchers.base import Launch
from jobs_lint.launch.launchers.options import NOT_KNOWN, CommandLine, Option, default, read_flags
from jobs_lint.launch.launchers.torchrun import from_environment
from jobs_lint.launch.values import Value

_SWITCHES = (
    *("cpu", "multi-gpu", "tpu", "ipex", "quiet", "q", "m", "module", "no-python", "debug", "same-network"),
    *("enable-cpu-affinity", "dynamo-use-fullgraph", "dynamo-use-dynamic", "dynamo-use-regional-compilation"),
    *("tpu-cluster", "no-tpu-cluster", "tpu-use-sudo", "downcast-bf16"),
)


def read_line(words: list[Value]) -> CommandLine:
    return read_flags(words, lambda name: 0 if name in _SWITCHES or name.startswith("use-") else 1)


class Accelerate(Launch):
    launcher = "accelerate launch"

    @cached_property
    def _config(self) -> dict[str, Value]:
        """With no `--config_file` the image may hold a default one, so what no flag gives is unknown."""
        path = self.line.get("config-file")
        file = path and self.run.mounts.file_at(path.value, self.program.circumstances.folder)
        return (file and file.settings()) or {}

    def _option(self, name: str) -> Option:
        if flag := self.line.get(name):
            return flag
        key = name.replace("-", "_")
        return Option(key, self._config[key]) if self.line.is_complete and key in self._config else NOT_KNOWN

    @property
    def _is_several_machines(self) -> bool:
        return (self._option("num-machines").number or 0) > 1

    @property
    def _is_one_machine(self) -> bool:
        """Then the torchrun inside it takes the nodes, their rank and their address from its own variables."""
        if not self.line.is_complete:
            return False
        machines = self._option("num-machines")
        return machines.number == 1 or (machines is NOT_KNOWN and not self.line.get("config-file"))

    @property
    def nodes(self) -> Option:
        machines = self._option("num-machines")
        if not self._is_one_machine:
            return machines
        inherited = from_environment(self.program.environment, "nnodes", "1")
        return machines if inherited.is_default else inherited

    @property
    def total_processes(self) -> Option:
        return self._option("num-processes")

    @property
    def processes(self) -> Option:
        """`--num_processes` counts those of all the machines."""
        total, machines = self.total_processes, self._option("num-machines").number
        if self._is_one_machine:
            return total
        if total.number is None or not machines:
            return NOT_KNOWN
        share = total.value.parts[0]._replace(text=str(total.number // machines))
        return total._replace(label=f"{total.label} {total.number} over {machines} machines", value=Value([share]))

    @property
    def process_setting(self) -> str:
        return self.processes.label if self._is_several_machines else super().process_setting

    def setting_for(self, processes_per_pod: int) -> int:
        return processes_per_pod * (self._option("num-machines").number or 1)

    @property
    def rank(self) -> Option:
        return self._option("machine-rank") if self._is_several_machines else NOT_KNOWN

    @property
    def host(self) -> Option:
        return self._option("main-process-ip") if self._is_several_machines else NOT_KNOWN

    @property
    def port(self) -> Option:
        return self._option("main-process-port") if self._is_several_machines else NOT_KNOWN

    @property
    def backend(self) -> Option:
        # With DeepSpeed, the first machine may start the others itself.
        given = self._option("rdzv-backend")
        if self.line.get("use-deepspeed") or self._option("distributed-type").text == "DEEPSPEED":
            return NOT_KNOWN
        is_all_seen = self.line.is_complete and (self._config or not self.line.get("config-file"))
        return default("--rdzv_backend", "static") if given is NOT_KNOWN and is_all_seen else given
