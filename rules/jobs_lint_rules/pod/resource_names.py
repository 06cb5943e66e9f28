"""A device's name is valid, but not the one that nodes offer."""

from collections.abc import Iterator
from functools import lru_cache

from jobs_lint.kubernetes.names import is_qualified_name
from jobs_lint.kubernetes.pods import Container
from jobs_lint.rule import Problem, Rename, Severity, code, unsafe_fix
from jobs_lint.slips import meant_by
from jobs_lint_rules.groups import POD

_WELL_KNOWN = (
    *("nvidia.com/gpu", "nvidia.com/gpu.shared", "amd.com/gpu", "google.com/tpu", "habana.ai/gaudi"),
    *("gpu.intel.com/i915", "aws.amazon.com/neuron", "aws.amazon.com/neuroncore", "aws.amazon.com/neurondevice"),
    *("vpc.amazonaws.com/efa", "huawei.com/Ascend910"),
)
# Real devices whose names are as close as a slip.
_LOOK_ALIKES = (
    *("nvidia.com/vgpu", "nvidia.com/pgpu", "nvidia.com/igpu", "nvidia.com/dpu", "amd.com/vgpu", "amd.com/npu"),
    *("huawei.com/Ascend910A", "huawei.com/Ascend910B", "huawei.com/Ascend910C"),
)


@POD.rule(Severity.WARNING)
def misspelt_resource(container: Container) -> Iterator[Problem]:
    """A resource's name is one slip from a well-known one, like `nvidia.com/gpus`.

    The API server takes any name with a domain. No node offers this one, so the pod stays Pending. The fix renames
    it, and is unsafe because a cluster may name its devices as it likes.
    """
    entries = (*container.limits.entries, *container.requests.entries)
    for name in dict.fromkeys(entry.name for entry in entries if "/" in entry.name):
        if meant := _meant_resource(name):
            first, *others = (entry for entry in entries if entry.name == name)
            is_taken = any(entry.name == meant for entry in entries)
            fix = None if is_taken else unsafe_fix(*(Rename(entry, meant) for entry in (first, *others)))
            message = f"no usual node offers {code(name)}, so the pod would stay Pending"
            related = {other.key: "also here" for other in others}
            yield Problem(first.key, message, f"did you mean {code(meant)}?", related, fix=fix)


@lru_cache(maxsize=256)
def _meant_resource(name: str) -> str | None:
    if name in _WELL_KNOWN or name in _LOOK_ALIKES or not is_qualified_name(name):  # that is `invalid-resources`
        return None
    in_another_domain = (known for known in _WELL_KNOWN if _without_top_level(known) == _without_top_level(name))
    return meant_by(name, _WELL_KNOWN) or next(in_another_domain, None)


def _without_top_level(name: str) -> tuple[str, str]:
    """`nvidia.io/gpu` and `nvidia/gpu` are as plain a slip as a wrong letter."""
    domain, _, device = name.partition("/")
    return domain.rpartition(".")[0] or domain, device
