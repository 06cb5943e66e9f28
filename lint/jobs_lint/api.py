"""The Python API."""

import os
from collections.abc import Iterable, Mapping, Sequence

from jobs_lint.config.settings import Options
from jobs_lint.engine import workers
from jobs_lint.engine.inputs import Input
from jobs_lint.engine.linter import Linter, Plan
from jobs_lint.results import Result
from jobs_lint.workspace.paths import display_path
from jobs_lint_rules import all_rules

PathName = str | os.PathLike[str]


def lint_paths(
    paths: PathName | Iterable[PathName],
    *,
    select: Sequence[str] | None = None,
    extend_select: Sequence[str] = (),
    ignore: Sequence[str] = (),
    targets: Mapping[str, str] | None = None,
    config: PathName | None = None,
    cluster: PathName | None = None,
) -> Result:
    """Check files and folders as the command does. Raises JobsLintError for a bad path, name or config."""
    names = [os.fspath(path) for path in ([paths] if isinstance(paths, str | os.PathLike) else paths)]
    linter = Linter(Plan(all_rules, _options(select, extend_select, ignore, targets, config, cluster), names))
    return workers.run(linter, linter.inputs(), jobs=1)


def lint_text(
    text: str,
    path: PathName = "<text>",
    *,
    select: Sequence[str] | None = None,
    extend_select: Sequence[str] = (),
    ignore: Sequence[str] = (),
    targets: Mapping[str, str] | None = None,
    config: PathName | None = None,
    cluster: PathName | None = None,
) -> Result:
    """Check text as if it were the file at `path`, which decides its config and its neighbours."""
    linter = Linter(Plan(all_rules, _options(select, extend_select, ignore, targets, config, cluster), []))
    one = Input(display_path(os.fspath(path)), data=text.encode(errors="surrogatepass"))
    return workers.run(linter, [one], jobs=1)


def _options(
    select: Sequence[str] | None,
    extend_select: Sequence[str],
    ignore: Sequence[str],
    targets: Mapping[str, str] | None,
    config: PathName | None,
    cluster: PathName | None,
) -> Options:
    config_name, cluster_name = (None if path is None else os.fspath(path) for path in (config, cluster))
    return Options(config_name, select, extend_select, ignore, targets, cluster=cluster_name)
