import argparse
import json
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

from jobs_lint.schemas.shapes import Edition, Loader, Shape, definition
from scripts.benchmark import workloads

# The least that a Python linter can do: drain the C parser's events for every file, in one process.
FLOOR = """
import glob
from ruamel.yaml.cyaml import CParser
for path in glob.glob("*/*.yaml"):
    parser = CParser(open(path).read())
    while parser.get_event() is not None:
        pass
"""
LINT = [str(Path(sys.executable).with_name("jobs-lint")), "--fail-on=never"]
Commands = dict[str, list[str]]


def measure(commands: Commands, folder: Path, rounds: int) -> dict[str, tuple[float, float]]:
    """Median seconds, and the peak MiB of one process. Commands take turns, so drift touches them alike."""
    samples: dict[str, list[tuple[float, float]]] = {name: [] for name in commands}
    for _ in range(rounds):
        for name, command in commands.items():
            started = time.perf_counter()
            process = subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL)
            _, status, usage = os.wait4(process.pid, 0)
            samples[name].append((time.perf_counter() - started, usage.ru_maxrss / 1024))
            if status:
                sys.exit(f"{name} failed in {folder}")
    return {name: (statistics.median(s for s, _ in runs), max(m for _, m in runs)) for name, runs in samples.items()}


def report(label: str, results: dict[str, tuple[float, float]]) -> None:
    base = next(iter(results.values()))[0]
    print(
        label, *(f"{name} {seconds:.3f} s ({seconds / base:.2f}×)" for name, (seconds, _) in results.items()), sep=" | "
    )


def plain_schema(shape: Shape) -> dict[str, Any]:
    schema = {key: value for key, value in shape.schema.items() if key in ("type", "required", "additionalProperties")}
    children = {"items": shape.items, "additionalProperties": shape.values}
    schema |= {keyword: plain_schema(child) for keyword, child in children.items() if child}
    return schema | (
        {"properties": {name: plain_schema(one) for name, one in shape.fields.items()}} if shape.fields else {}
    )


def peers(tree: Path, shape: str, schema: Path) -> Commands:
    found = {}
    if shutil.which("kubeconform"):
        location = f"{schema.parent}/{{{{.ResourceKind}}}}.json"
        found["kubeconform"] = ["kubeconform", "-ignore-missing-schemas", "-schema-location", location, "."]
    if shutil.which("check-jsonschema") and shape == "jobs":  # it takes one schema and one document a file
        files = [str(path.relative_to(tree)) for path in tree.glob("*/*.yaml")]
        found["check-jsonschema"] = ["check-jsonschema", "--schemafile", str(schema), *files]
    return found


def main(scratch: Path, count: int, rounds: int) -> None:
    schema = scratch / "pytorchjob.json"
    schema.write_text(
        json.dumps(plain_schema(definition(Edition("training-operator", (1, 9), Loader.CRD), "PyTorchJob")))
    )
    for shape in ("jobs", "mixed", "stream"):
        tree = workloads.write(scratch, shape, count)
        commands = {"floor": [sys.executable, "-c", FLOOR], "jobs-lint": LINT, **peers(tree, shape, schema)}
        report(f"{shape} {count}", measure(commands, tree, rounds))

    one = workloads.write(scratch, "jobs", 1)
    (one / ".jobs-lint.yaml").write_text('target: {training-operator: "1.9"}\nexclude: [vendor]\n')
    hook = {
        "imports": [sys.executable, "-c", "import click, ruamel.yaml"],
        "jobs-lint": [*LINT, "--force-exclude", "group-0/0.yaml"],
    }
    report("one file", measure(hook, one, 10 * rounds))

    for shape in ("jobs", "linked", "findings"):
        trees = {str(size): [*LINT, workloads.write(scratch, shape, size).name] for size in (count, 10 * count)}
        results = measure(trees, scratch, min(rounds, 3))
        report(f"{shape}, peak {results[str(10 * count)][1]:.0f} MiB", results)


parser = argparse.ArgumentParser(prog="python -m scripts.benchmark")
parser.add_argument("--count", type=int, default=2000, help="jobs in each tree")
parser.add_argument("--rounds", type=int, default=7)
with tempfile.TemporaryDirectory() as folder:
    main(Path(folder), **vars(parser.parse_args()))
