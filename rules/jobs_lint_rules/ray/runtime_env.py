"""A runtime environment that Ray refuses."""

from collections.abc import Iterator

from jobs_lint.kinds.ray.jobs import RayJob
from jobs_lint.kinds.ray.runtime_env import RuntimeEnv
from jobs_lint.rule import Node, Problem, Severity, closest, code, listing
from jobs_lint_rules.groups import RAY

_INSTALLERS = ("pip", "uv", "conda")
_FIELDS = (
    *(*_INSTALLERS, "env_vars", "working_dir", "py_modules", "py_executable", "preload_modules", "excludes", "config"),
    *("container", "image_uri", "java_jars", "worker_process_setup_hook", "nsight", "rocprof_sys", "mpi", "docker"),
)
_FAILS = "so Ray refuses the job"


@RAY.rule(Severity.ERROR)
def invalid_runtime_env(job: RayJob) -> Iterator[Problem]:
    """Ray refuses what `runtimeEnvYAML` holds, or ignores it.

    The submission fails once the cluster is up if a value of `env_vars` is not a string, a list of packages holds
    anything else, or there are two of `pip`, `uv` and `conda`. An unknown key is a warning, since Ray takes it for a
    plugin's and goes on without it.
    """
    environment = job.runtime_env
    if not environment.root or not job.submits_entrypoint:
        return
    root = environment.root
    installers = [entry for entry in root.entries if entry.name in _INSTALLERS and entry]
    if len(installers) > 1:
        message = f"{listing((one.name for one in installers), 'and')} exclude each other, {_FAILS}"
        yield Problem(environment.place_of(installers[1].key), message, "keep one of them")
    yield from _variables(root["env_vars"], environment)
    for item in (*root["pip"], *root["uv"]):
        if item.string is None:
            advice = "write it as `name==version`, or put it in quotes"
            yield Problem(environment.place_of(item), f"this package is not a string, {_FAILS}", advice)
    for entry in root.entries:
        if entry.name not in _FIELDS and not entry.name.startswith("_"):
            guess = closest(entry.name, _FIELDS) or ("env_vars" if entry.name == "env" else None)
            advice = f"did you mean {code(guess)}?" if guess else "remove it, or indent it under the key it belongs to"
            message = f"a runtime environment has no field {code(entry.name)}, so Ray ignores it"
            yield Problem(environment.place_of(entry.key), message, advice, severity=Severity.WARNING)


def _variables(variables: Node, environment: RuntimeEnv) -> Iterator[Problem]:
    if variables.items or variables.text:
        advice = 'write each on a line of its own, as `NAME: "value"`'
        yield Problem(environment.place_of(variables.key), f"`env_vars` is not a mapping, {_FAILS}", advice)
    for entry in variables.entries:
        if entry.string is None:
            place = environment.place_of(entry if entry.text else entry.key)
            yield Problem(place, f"the value of {code(entry.name)} is not a string, {_FAILS}", "put it in quotes")
