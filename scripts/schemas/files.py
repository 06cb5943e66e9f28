"""Which schema files there are, and their layout."""

import json
from collections.abc import Callable
from pathlib import Path

from jobs_lint.targets import KUBERAY, VOLCANO
from scripts.schemas import components, katib, kubernetes, operators, pipeline_spec, settings, trainer
from scripts.schemas.notation import Definitions

DATA = Path(__file__).parents[2] / "lint" / "jobs_lint" / "schemas" / "data"
FROM_OUR_TABLES: dict[str, Callable[[], Definitions]] = {
    "training-operator": operators.training_operator,
    "mpi-operator": operators.mpi_operator,
    "katib": katib.definitions,
    "kfp1": lambda: components.definitions("kfp1"),
    "tangle": lambda: components.definitions("tangle"),
    "config": settings.config,
    "policy": settings.policy,
}
# These download their packages into the folder that they are given.
FROM_PACKAGES: dict[str, Callable[[Path], Definitions]] = {
    "kubernetes": kubernetes.definitions,
    "trainer": trainer.definitions,
    "kfp-backend": pipeline_spec.definitions,
}
FROM_CRDS = (KUBERAY, VOLCANO)


def render(definitions: Definitions) -> str:
    """One definition a line keeps the files small and their diffs readable."""
    lines = [f"{json.dumps(key)}:{json.dumps(definitions[key], separators=(',', ':'))}" for key in sorted(definitions)]
    root = '"$ref":"#/$defs/Root",' if "Root" in definitions else ""
    head = f'{{"$schema":"https://json-schema.org/draft/2020-12/schema",{root}"$defs":{{\n'
    return head + ",\n".join(lines) + "\n}}\n"
