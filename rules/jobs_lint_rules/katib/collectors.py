"""Where an Experiment reads its metrics."""

import re
from collections.abc import Iterator

from jobs_lint.kinds.katib.experiments import Experiment
from jobs_lint.rule import Node, Problem, Severity, code
from jobs_lint_rules._tables import Table, forbidden, must, needs, one_of, required, when
from jobs_lint_rules.groups import KATIB

_ABSOLUTE = must(lambda path: path.startswith("/"), "is not an absolute path", "begin it with `/`")
_KINDS = ("StdOut", "File", "TensorFlowEvent", "PrometheusMetric", "Custom", "Push")


def _is_still_served(kind: Node) -> Problem | None:
    return Problem(kind, "the collector `None` went in Katib 0.18", "use `Push`") if kind.text == "None" else None


def _is_port(port: int | str) -> bool:
    """0 stands for the default."""
    return bool(re.fullmatch(r"0|\+?0*[1-9]\d*", str(port)))


_COLLECTOR = Table(
    "katib/Collector",
    {"": needs("customCollector", when("kind", "Custom")), "kind": (required, _is_still_served, one_of(*_KINDS))},
)
_FILE = Table(
    "katib/MetricsSource",
    {
        "fileSystemPath.path": _ABSOLUTE,
        "fileSystemPath.kind": one_of("File"),
        "fileSystemPath.format": one_of("TEXT", "JSON"),
    },
)
_EVENTS = Table(
    "katib/MetricsSource",
    {
        "fileSystemPath.path": _ABSOLUTE,
        "fileSystemPath.kind": one_of("Directory"),
        "fileSystemPath.format": forbidden("is not allowed for TensorFlow events", "remove it"),
    },
)
_PROMETHEUS = Table(
    "katib/MetricsSource",
    {
        "httpGet.path": _ABSOLUTE,
        "httpGet.port": must(_is_port, "is not a port number", "use a number above 0", even_empty=True),
    },
)
_CUSTOM = Table(
    "katib/MetricsSource",
    {"fileSystemPath.path": (required, _ABSOLUTE), "fileSystemPath.kind": (required, one_of("File", "Directory"))},
)
_SOURCES = {"File": _FILE, "TensorFlowEvent": _EVENTS, "PrometheusMetric": _PROMETHEUS, "Custom": _CUSTOM}

# What gives a pattern its structure: escapes, sets and brackets.
_TOKEN = re.compile(r"\\.|\[\^?\]?(?:\\.|[^\]\\])*\]?|\(\?<?[=!]|[()]", re.DOTALL)
_LOOK_AROUND = ("(?=", "(?!", "(?<=", "(?<!")


@KATIB.rule(Severity.ERROR)
def katib_invalid_collector(experiment: Experiment) -> Iterator[Problem]:
    """Katib's webhook refuses a metrics collector.

    Paths are absolute. `File` reads a file, as `TEXT` or as `JSON`, and `TensorFlowEvent` a directory. JSON takes
    no filter. A filter is a Go regular expression with two groups: the metric's name, and its value.
    """
    yield from _COLLECTOR.problems(experiment.collector)
    kind, source = experiment.collector_kind, experiment.metrics_source
    if kind not in _SOURCES:  # the webhook does not look at the source of the others
        return
    yield from _SOURCES[kind].problems(source)
    file_format = source.get("fileSystemPath", "format")
    if kind == "File" and file_format.text == "JSON" and source["filter"]:
        yield Problem(source["filter"], "a JSON metrics file cannot have a filter", "remove it", {file_format: "JSON"})
        return
    for pattern in source.get("filter", "metricsFormat"):
        if pattern and (flaw := _flaw_in(pattern.text)):
            advice = r"write one group for the name and one for the value, as in `(\w+)=([\d.]+)`"
            yield Problem(pattern, f"this filter {flaw}", advice)


def _flaw_in(pattern: str) -> str | None:
    if "\\Q" not in pattern and (flaw := _syntax_flaw([token[0] for token in _TOKEN.finditer(pattern)])):
        return flaw
    # The webhook counts any two pairs of brackets, even escaped ones.
    between = pattern.partition("(")[2].partition(")")[2]
    return None if ")" in between.partition("(")[2] else "has fewer than two groups"


def _syntax_flaw(tokens: list[str]) -> str | None:
    depth = 0
    for token in tokens:
        if token in _LOOK_AROUND:
            return f"has {code(token)}, and Go has no look-around"
        depth += {"(": 1, ")": -1}.get(token, 0)
        if depth < 0:
            return "has a `)` that closes nothing"
    return "has a `(` that is never closed" if depth else None
