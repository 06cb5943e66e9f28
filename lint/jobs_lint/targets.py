"""The releases that findings are judged against."""

from collections.abc import Mapping
from typing import NamedTuple

from jobs_lint.errors import JobsLintError
from jobs_lint.wording import code, suggest

Release = tuple[int, ...]

OPERATOR, TRAINER, KUBERNETES, BACKEND, COMPONENTS = (
    "training-operator",
    "trainer",
    "kubernetes",
    "kfp-backend",
    "components",
)
KUBERAY, VOLCANO = "kuberay", "volcano"
RUNTIMES = ("kfp1", "kfp2", "tangle")
# The first and last minor release that the bundled facts describe.
RANGES: dict[str, tuple[Release, Release]] = {
    OPERATOR: ((1, 3), (1, 9)),
    TRAINER: ((2, 0), (2, 3)),
    KUBERNETES: ((1, 19), (1, 36)),
    BACKEND: ((2, 0), (2, 17)),
    KUBERAY: ((1, 4), (1, 7)),
    VOLCANO: ((1, 12), (1, 15)),
}
NAMES = (*RANGES, COMPONENTS)


class Targets(NamedTuple):
    training_operator: Release = (1, 9)
    trainer: Release = (2, 3)
    kubernetes: Release = (1, 34)
    kfp_backend: Release = (2, 17)
    kuberay: Release = (1, 7)
    volcano: Release = (1, 15)
    components: str = ""  # empty: judge each file by its content
    chosen: frozenset[str] = frozenset()

    def release(self, name: str) -> Release:
        release: Release = getattr(self, name.replace("-", "_"))
        return release

    def label(self, name: str) -> str:
        """Such as `training-operator 1.9`."""
        return f"{name} {self.components if name == COMPONENTS else dotted(self.release(name))}"

    def updated(self, choices: Mapping[str, str]) -> "Targets":
        values = {name.replace("-", "_"): _parse(name, value) for name, value in choices.items()}
        return self._replace(**values, chosen=self.chosen | set(choices))  # type: ignore[arg-type]


def dotted(release: Release) -> str:
    return ".".join(map(str, release))


def undotted(text: str) -> Release:
    return tuple(map(int, text.split(".")))


def releases(name: str) -> list[Release]:
    first, last = RANGES[name]
    return [(first[0], minor) for minor in range(first[1], last[1] + 1)]


def _parse(name: str, value: str) -> Release | str:
    if name not in NAMES:
        raise JobsLintError(f"unknown target {code(name)}: {suggest(name, NAMES)}")
    if name == COMPONENTS:
        if value not in RUNTIMES:
            raise JobsLintError(f"unknown components runtime {code(value)}: {suggest(value, RUNTIMES)}")
        return value
    first, last = RANGES[name]
    try:
        release = undotted(value.removeprefix("v"))
    except ValueError:
        release = ()
    if len(release) > 3 or not first <= release[:2] <= last:
        raise JobsLintError(f"unknown {name} release {code(value)}: use {dotted(first)} to {dotted(last)}")
    # Only the pipelines backend changed behaviour in a patch release.
    return release if name == BACKEND else release[:2]
