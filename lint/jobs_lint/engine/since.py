"""`--since`: checks an earlier revision in the same way as the work tree, and leaves out what both have."""

import os
import shutil
import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import PurePath

from jobs_lint.config.loading import CONFIG_NAMES
from jobs_lint.engine.comparing import new_among
from jobs_lint.engine.linter import Linter, Plan
from jobs_lint.errors import JobsLintError
from jobs_lint.results import Result, Skipped
from jobs_lint.workspace import git, revisions
from jobs_lint.workspace.paths import display_path, git_root, is_within
from jobs_lint.workspace.walking import could_be_manifest


class Since:
    def __init__(self, revision: str, given: Sequence[str]) -> None:
        """Named folders narrow the check. Named files do not, since a change to one can break a job anywhere."""
        folders = [path for path in given if os.path.isdir(path)]
        if not (top := git_root(next(iter(folders), os.curdir))):
            raise JobsLintError("--since needs a git repository, and there is none here")
        self.revision, self._top = revision, top
        self.paths = [*map(display_path, given)] if folders else [display_path(top), *map(display_path, given)]
        with _git_failure_named():
            self._base = revisions.merge_base(top, revision)

    @property
    def untracked(self) -> set[str]:
        with _git_failure_named():
            return git.untracked(self._top)

    def subtract_from(self, result: Result, linter: Linter, check: Callable[[Linter], Result], *, whole: bool) -> None:
        """`whole` is for a check that may read any file, and not just manifests."""
        if not (result.findings and self._base):
            return
        with tempfile.TemporaryDirectory(prefix="jobs-lint-") as scratch:
            settings = linter.configs.files_used()
            self._export(self._base, scratch, settings, whole=whole)
            # A config that is new, or a cluster file that is not committed, holds for both sides.
            lent = tuple(f"{display_path(path)}/" for path in settings if _copy_if_missing(path, scratch))
            plan = _with_relative_paths(linter.plan)
            with _working_in(_mirrored(os.curdir, scratch)):
                earlier = self._check_here(plan, check, result)
        new = new_among(result.findings, [one for one in earlier.findings if not f"{one.path}/".startswith(lent)])
        unread = {finding for finding in result.findings if finding.stops_reading}.difference(new)
        result.skipped += (Skipped(one.path, f"invalid YAML on line {one.line}") for one in sorted(unread))
        result.older, result.findings = len(result.findings) - len(new), new

    def _export(self, commit: str, scratch: str, settings: list[str], *, whole: bool) -> None:
        """The copy stands at the same path below `scratch`, so every relative path means what it did."""
        named = {os.path.abspath(path) for path in (*settings, *self.paths)}

        def is_wanted(name: str) -> bool:
            is_named = os.path.normpath(os.path.join(self._top, name)) in named
            return whole or is_named or could_be_manifest(name) or name.endswith(CONFIG_NAMES)

        with _git_failure_named():
            revisions.export(self._top, commit, _mirrored(self._top, scratch), is_wanted)

    def _check_here(self, plan: Plan, check: Callable[[Linter], Result], result: Result) -> Result:
        paths = [path for path in self.paths if os.path.lexists(path)]
        try:
            return check(Linter(plan._replace(paths=paths)))
        except JobsLintError as error:  # such as for a config that this very change mends
            result.skipped.append(Skipped(self.revision, f"it could not be checked, so every finding is new ({error})"))
            return Result()


def _with_relative_paths(plan: Plan) -> Plan:
    """An absolute one would lead back to the work tree."""
    config, cluster = (path and display_path(path) for path in (plan.options.config, plan.options.cluster))
    return plan._replace(options=plan.options._replace(config=config, cluster=cluster))


def _mirrored(path: str, scratch: str) -> str:
    return os.path.join(scratch, *PurePath(os.path.abspath(path)).parts[1:])


def _copy_if_missing(path: str, scratch: str) -> bool:
    copy = _mirrored(path, scratch)
    if os.path.lexists(copy) or not os.path.exists(path) or not is_within(copy, scratch):
        return False
    os.makedirs(os.path.dirname(copy), exist_ok=True)
    if os.path.isdir(path):
        shutil.copytree(path, copy, symlinks=True)
    else:
        shutil.copyfile(path, copy)
    return True


@contextmanager
def _working_in(folder: str) -> Iterator[None]:
    before = os.getcwd()
    os.makedirs(folder, exist_ok=True)
    os.chdir(folder)
    try:
        yield
    finally:
        os.chdir(before)


@contextmanager
def _git_failure_named() -> Iterator[None]:
    try:
        yield
    except git.GitFailed as failure:
        raise JobsLintError(f"--since: {failure}") from None
