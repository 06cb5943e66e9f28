"""A variable has a value that stops torch, NCCL or Gloo, or slows training."""

import re
from collections.abc import Iterator

from jobs_lint.launch.settings import Setting
from jobs_lint.rule import Problem, Severity, code, listing, suggest
from jobs_lint_rules.groups import LAUNCH

_DEBUG_LEVELS = ("OFF", "INFO", "DETAIL")
_ALLOCATOR_VARIABLES = ("PYTORCH_CUDA_ALLOC_CONF", "PYTORCH_HIP_ALLOC_CONF", "PYTORCH_ALLOC_CONF")
_NCCL_CHOICES = {
    "NCCL_PROTO": ("LL", "LL128", "Simple"),
    "NCCL_ALGO": ("Tree", "Ring", "CollNetDirect", "CollNetChain", "NVLS", "NVLSTree", "PAT"),
}
_NCCL_SWITCHES = (
    *("NCCL_IB_DISABLE", "NCCL_P2P_DISABLE", "NCCL_P2P_DIRECT_DISABLE", "NCCL_SHM_DISABLE", "NCCL_PXN_DISABLE"),
    *("NCCL_NVB_DISABLE", "NCCL_NVLS_ENABLE", "NCCL_COLLNET_ENABLE", "NCCL_CUMEM_ENABLE", "NCCL_MNNVL_ENABLE"),
    *("NCCL_DMABUF_ENABLE", "NCCL_CROSS_NIC", "NCCL_NET_GDR_READ", "NCCL_IGNORE_CPU_AFFINITY"),
    *("NCCL_IB_ADAPTIVE_ROUTING", "NCCL_IB_PCI_RELAXED_ORDERING", "NCCL_IB_MERGE_NICS", "NCCL_CHECK_POINTERS"),
)


@LAUNCH.rule(Severity.ERROR)
def invalid_training_variable(setting: Setting) -> Iterator[Problem]:
    """A variable has a value that torch, NCCL or Gloo does not take.

    torch raises on a `TORCH_DISTRIBUTED_DEBUG` or `PYTORCH_CUDA_ALLOC_CONF` that it cannot read. The others are
    warnings, since they depend on the backend and its release: Gloo has no `^` in `GLOO_SOCKET_IFNAME`, NCCL 2.24
    and later fail on an unknown `NCCL_PROTO` or `NCCL_ALGO`, and NCCL reads `true` as 0.
    """
    name, text = setting.name, setting.text
    if name == "TORCH_DISTRIBUTED_DEBUG" and text.upper() not in _DEBUG_LEVELS:
        message = f"{name} cannot be {code(text)}, so `import torch` raises"
        yield Problem(setting.origin, message, f"use {listing(_DEBUG_LEVELS)}")
    elif name in _ALLOCATOR_VARIABLES:
        yield from _allocator_options(setting)
    elif name in _NCCL_CHOICES:
        yield from _nccl_choices(setting)
    elif name == "GLOO_SOCKET_IFNAME" and text.startswith(("^", "=")):
        message = f"{name} is {code(text)}, but only NCCL knows {code(text[0])}, so Gloo finds no such interface"
        yield Problem(setting.origin, message, "name the interface, such as `eth0`", severity=Severity.WARNING)
    elif name in _NCCL_SWITCHES and text.lower() in ("true", "yes", "on"):
        message = f"{name} is {code(text)}, which NCCL reads as 0"
        yield Problem(setting.origin, message, "write `1`", severity=Severity.WARNING)


def _allocator_options(setting: Setting) -> Iterator[Problem]:
    for option in setting.text.replace(" ", "").split(","):
        found = re.fullmatch(r"(\w+)([:=])(\w+)", option)
        if not found:
            continue
        key, separator, value = found.groups()
        if key == "expandable_segments":
            value = "False" if value.lower() in ("false", "0", "no", "off") else "True"
        if (separator, value) != (":", found[3]):
            message = f"torch cannot parse {code(option)} in {setting.name}, and raises"
            yield Problem(setting.origin, message, f"write {code(f'{key}:{value}')}")
            return


def _nccl_choices(setting: Setting) -> Iterator[Problem]:
    """The value is a list such as `^Tree,PAT`, or several, as in `Ring;allreduce:Tree`."""
    choices = _NCCL_CHOICES[setting.name]
    lists = (part.rpartition(":")[2].strip().removeprefix("^") for part in setting.text.split(";"))
    for word in (word.strip() for words in lists for word in words.split(",")):
        if word and word.lower() not in map(str.lower, choices):
            message = f"{setting.name} has no {code(word)}, so NCCL 2.24 and later fail to start"
            yield Problem(setting.origin, message, suggest(word, choices), severity=Severity.WARNING)
            return


@LAUNCH.rule(Severity.WARNING)
def blocking_cuda_launches(setting: Setting) -> Iterator[Problem]:
    """`CUDA_LAUNCH_BLOCKING` is on in a job with several GPUs.

    It is a debugging aid: the program waits for each kernel to end before it starts the next, so nothing overlaps
    and training is much slower. A job with one GPU is taken to be a debugging run.
    """
    if (setting.name, setting.text) != ("CUDA_LAUNCH_BLOCKING", "1"):
        return
    container = setting.training.container
    gpus = container.gpus if container else None
    if gpus and gpus.value >= (1 if setting.training.spans_pods else 2):
        message = "CUDA_LAUNCH_BLOCKING is 1, so every GPU runs its kernels one by one and training is slow"
        yield Problem(setting.origin, message, "remove it once the fault is found")
