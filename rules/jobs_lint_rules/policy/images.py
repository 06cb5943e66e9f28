"""Which images may run."""

import re
from collections.abc import Iterator, Sequence

from jobs_lint.kinds.trainer.jobs import TrainJob
from jobs_lint.kubernetes.pods import Container, Program
from jobs_lint.kubernetes.workloads import Workload
from jobs_lint.rule import PLACEHOLDER, Problem, Severity, code, listing
from jobs_lint_rules.groups import POLICY

_GPU_IMAGE = r"(?i)cuda|nvcr\.io/nvidia/|[-:_]gpu\b|rocm|[-+]cu1\d\d"


def _pulled_image(program: Program) -> str:
    image = program.image.text.strip()
    # The pipelines backend takes these as markers, and pulls nothing.
    return "" if image.startswith("argostub/") or PLACEHOLDER.search(image) else image


@POLICY.rule(Severity.WARNING)
def mutable_image_tag(
    program: Program, *, tags: Sequence[str] = ("latest", "main", "master", "dev", "nightly", "stable")
) -> Iterator[Problem]:
    """An image has no tag, or one that moves.

    Pods that start hours apart can then run different code, and a run cannot be repeated.
    """
    image = _pulled_image(program)
    tag = image.rpartition("/")[2].partition(":")[2]
    if image and "@" not in image and (not tag or tag in tags):
        fault = f"the moving tag {code(tag)}" if tag else "no tag"
        yield Problem(program.image, f"image {code(image)} has {fault}", "pin a version or a digest")


@POLICY.rule(Severity.WARNING)
def disallowed_registry(program: Program, *, allowed: Sequence[str] = ()) -> Iterator[Problem]:
    """An image does not come from an allowed registry.

    Each entry of `allowed` is a registry, with or without a path. An image that names none is from `docker.io`.
    The rule says nothing until the list is set.
    """
    image = _pulled_image(program)
    first, slash, _ = image.partition("/")
    has_registry = slash and ("." in first or ":" in first or first == "localhost")
    full = image if has_registry else f"docker.io/{'' if slash else 'library/'}{image}"
    repository = re.sub(r"(:[^/:@]*)?(@.*)?$", "", full[:1000])
    if image and allowed and not any(f"{repository}/".startswith(f"{prefix.rstrip('/')}/") for prefix in allowed):
        yield Problem(program.image, f"image {code(image)} is not from an allowed registry", f"use {listing(allowed)}")


@POLICY.rule(Severity.WARNING)
def cuda_image_without_gpu(job: Workload) -> Iterator[Problem]:
    """A job runs a GPU image and asks for no GPU anywhere.

    Most frameworks fall back to the CPU without a word, and the run takes many times as long.
    """
    if job.is_template or not job.lists_every_group:
        return
    containers = [container for group in job.groups for container in group.pod.containers]
    own = [job.container] if isinstance(job, TrainJob) else []  # it has asked, even if its runtime drops that
    if any(map(_may_ask_for_a_device, [*own, *containers])):
        return
    if image := next((one.image for one in containers if re.search(_GPU_IMAGE, one.image.text)), None):
        message = f"image {code(image.text)} is built for GPUs, and the job asks for none"
        yield Problem(image, message, "add a limit such as `nvidia.com/gpu: 1`, or use a CPU image")


def _may_ask_for_a_device(container: Container) -> bool:
    sides = (container.limits, container.requests)
    names_one = any(side.open or any("/" in name for name in side.fields) for side in sides)
    return names_one or not container.resources["claims"].absent
