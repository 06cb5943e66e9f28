"""What every launcher is asked. The answer is `NOT_KNOWN` wherever it cannot be told."""

from functools import cached_property
from typing import TYPE_CHECKING

from jobs_lint.launch.launchers.options import NOT_KNOWN, CommandLine, Option
from jobs_lint.launch.programs import Program
from jobs_lint.launch.values import Value
from jobs_lint.views.base import View

if TYPE_CHECKING:
    from jobs_lint.launch.runs import PodRun


class Launch(View):
    """One launcher, as one pod certainly runs it."""

    launcher: str  # its name, for messages
    meets_at_rendezvous = True  # false where one pod starts the processes on all the others

    def __init__(self, run: "PodRun", program: Program, line: CommandLine) -> None:
        self.node, self.resource = run.node, run.resource
        self.run, self.program, self.line = run, program, line

    @property
    def nodes(self) -> Option:
        """A count, or `least:most`."""
        return NOT_KNOWN

    @property
    def processes(self) -> Option:
        """How many start in each pod: a count, or a word such as `auto`."""
        return NOT_KNOWN

    @property
    def rank(self) -> Option:
        """Of the node."""
        return NOT_KNOWN

    @property
    def host(self) -> Option:
        """Where the nodes meet."""
        return NOT_KNOWN

    @property
    def port(self) -> Option:
        return NOT_KNOWN

    @property
    def backend(self) -> Option:
        return NOT_KNOWN

    @property
    def run_id(self) -> Option:
        return NOT_KNOWN

    @property
    def standalone(self) -> Option | None:
        """The flag that keeps this pod apart from the others, if it has one."""
        return None

    @property
    def arguments(self) -> list[Value]:
        """Those of the training program."""
        return self.line.rest[1:]

    @property
    def process_setting(self) -> str:
        """As a message states it."""
        return f"{'the default ' if self.processes.is_default else ''}{self.processes.label} {self.processes.text}"

    def setting_for(self, processes_per_pod: int) -> int:
        """What the option must be to start this many."""
        return processes_per_pod

    @cached_property
    def node_range(self) -> tuple[int, int] | None:
        least, _, most = (self.nodes.text or "").partition(":")
        bounds = Value.of(least).number, Value.of(most or least).number
        return None if bounds[0] is None or bounds[1] is None else (bounds[0], bounds[1])

    @property
    def visible_gpus(self) -> Option | None:
        """`CUDA_VISIBLE_DEVICES`, if anything may set it."""
        value = self.program.environment.get("CUDA_VISIBLE_DEVICES")
        return None if value is None else Option("CUDA_VISIBLE_DEVICES", value)

    @cached_property
    def processes_per_pod(self) -> int | None:
        """With `auto` worked out."""
        gpus = self.run.container.gpus
        if self.processes.text in ("auto", "gpu") and gpus and gpus.value and self.visible_gpus is None:
            return gpus.value
        return self.processes.number

    @property
    def world_size(self) -> int | None:
        """The number of ranks, where that is fixed and every pod is known to start as many as this one."""
        bounds, processes = self.node_range, self.processes_per_pod
        if not bounds or bounds[0] != bounds[1] or not processes:
            return None
        others = (launch for run in self.run.job_run.first_pods for launch in run.launches if run is not self.run)
        return bounds[0] * processes if all(other.processes_per_pod == processes for other in others) else None
