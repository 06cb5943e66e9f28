"""mpirun and mpiexec, of Open MPI, Intel MPI and MPICH."""

from functools import cached_property

from jobs_lint.kubernetes.workloads import HostFile
from jobs_lint.launch.launchers.base import Launch
from jobs_lint.launch.launchers.options import NOT_KNOWN, CommandLine, Option, read_flags
from jobs_lint.launch.values import HOLE, Place, Value
from jobs_lint.views.numbers import Number

OPEN_MPI = "OpenMPI"
# How many values each option takes.
_OPTIONS = {
    **dict.fromkeys(("mca", "gmca", "prtemca", "pmixmca", "genv", "env"), 2),
    **dict.fromkeys(("np", "n", "c", "N", "npernode", "ppn", "perhost", "x", "H", "host", "hosts", "hostfile", "f"), 1),
    **dict.fromkeys(("machinefile", "map-by", "bind-to", "rank-by", "prefix", "wdir", "wd", "output-filename"), 1),
    **dict.fromkeys(("genvlist", "envlist", "iface", "launcher", "bootstrap", "timeout", "cpus-per-proc"), 1),
    **dict.fromkeys(("allow-run-as-root", "oversubscribe", "tag-output", "timestamp-output", "display-map", "v"), 0),
    **dict.fromkeys(("report-bindings", "display-allocation", "use-hwthread-cpus", "merge-stderr-to-stdout", "q"), 0),
    **dict.fromkeys(("genvall", "genvnone", "envall", "envnone", "prepend-rank", "l", "verbose", "nooversubscribe"), 0),
}
# Options and words with which it places ranks by itself, whatever the operator's slots are.
_OWN_PLACEMENT = ("H", "host", "hosts", "hostfile", "machinefile", "f", "N", "npernode", "ppn", "perhost")
_PLACEMENT_WORDS = ("oversubscribe", "ppr:", "hostfile", "host_file", "mapping", "$", HOLE)
# A rank that runs one of these may start processes of its own.
_SPAWNERS = ("torchrun", "deepspeed", "accelerate", ".sh", "bash", "torch.distributed.run", "torch.distributed.launch")


def read_line(words: list[Value]) -> CommandLine:
    return read_flags(words, _OPTIONS.get)


class Mpirun(Launch):
    launcher = "mpirun"
    meets_at_rendezvous = False

    @cached_property
    def host_file(self) -> HostFile | None:
        return self.run.job.host_file

    @property
    def ranks(self) -> Option | None:
        """With no `-np` it fills every slot."""
        return self.line.get("np", "n", "c")

    @property
    def nodes(self) -> Option:
        return _as_option(self.host_file.hosts) if self.host_file and self.uses_operator_slots else NOT_KNOWN

    @property
    def processes(self) -> Option:
        is_known = self.host_file and self.uses_operator_slots and self.has_one_process_per_rank
        return _as_option(self.host_file.slots) if self.host_file and is_known else NOT_KNOWN

    @property
    def world_size(self) -> int | None:
        if not self.has_one_process_per_rank:
            return None
        return self.ranks.number if self.ranks else super().world_size

    @property
    def has_one_process_per_rank(self) -> bool:
        words = [word.outline for word in self.line.rest]
        return bool(words) and not any(word in (":", "-g") or word.endswith(_SPAWNERS) for word in words)

    @cached_property
    def uses_operator_slots(self) -> bool:
        """Whether Open MPI places its ranks by the operator's host file and nothing else."""
        line, environment = self.line, self.program.environment
        if not self.host_file or self.host_file.implementation != OPEN_MPI or environment.is_open:
            return False
        if not line.rest or line.get(*_OWN_PLACEMENT) or any(word.outline == ":" for word in line.rest):
            return False
        flags = [flag for flag in line.flags if flag.name not in ("x", "np", "n", "c")]
        words = [text for flag in flags for text in (flag.name, *(value.outline for value in flag.values))]
        words += (name for name, value in environment.variables.items() if not Option(name, value).is_injected)
        return not any(mark in word.lower() for word in words for mark in _PLACEMENT_WORDS)


def _as_option(number: Number | None) -> Option:
    if not number:
        return NOT_KNOWN
    return Option(number.node.name, Value.of(str(number.value), Place.of(number.node)))
