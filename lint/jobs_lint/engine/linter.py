"""A run: which files to check, and checking or fixing each."""

import os
from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

from jobs_lint.catalogue import Rule
from jobs_lint.config.settings import Configs, Options, Profile
from jobs_lint.engine.checker import FileCheck
from jobs_lint.errors import JobsLintError, Unreadable
from jobs_lint.fixes import repairs
from jobs_lint.kinds.registry import Registry, built_in_kinds
from jobs_lint.results import Result, Skipped
from jobs_lint.syntax.extents import TOO_LARGE, holds_oversized_document
from jobs_lint.syntax.source import Source
from jobs_lint.workspace.files import NotAFile, read_bytes
from jobs_lint.workspace.loading import read_in_its_dialect
from jobs_lint.workspace.paths import display_path
from jobs_lint.workspace.walking import files_under
from jobs_lint.workspace.workspace import Workspace

_MOST_FIX_PASSES = 100


class Input(NamedTuple):
    path: str
    named: bool = False  # given by the user, not met on a walk
    data: bytes | None = None  # its content, if that is not to be read from the path
    share: int = 0
    shares: int = 1


class Plan(NamedTuple):
    """All that a worker process needs to build the same linter."""

    rules: Callable[[], Sequence[Rule]]
    options: Options
    paths: Sequence[str]
    kinds: Callable[[], Registry] = built_in_kinds


class Linter:
    def __init__(self, plan: Plan) -> None:
        self.plan = plan
        self.registry = plan.kinds()
        self.configs = Configs(plan.rules(), self.registry, plan.options)
        self.config = self.configs.for_run(plan.paths)
        self.forget_context()

    def forget_context(self) -> None:
        self.workspace = Workspace(self.plan.paths, self.registry, lambda path: self._profile(path).targets)

    def inputs(self, *, force_exclude: bool = False) -> list[Input]:
        found: dict[str, Input] = {}
        for given in self.plan.paths:
            if os.path.isdir(given):
                walked = (path for path in files_under(given) if not self.configs.for_file(path).excludes(path))
                found |= {path: Input(path) for path in walked if path not in found}
            elif not os.path.lexists(given):
                raise JobsLintError(f"no such file or folder: {given}")
            else:
                path = display_path(given)
                if not (force_exclude and self.configs.for_file(path).excludes(path)):
                    found[path] = Input(path, named=True)
        return list(found.values())

    def check(self, one: Input) -> Result:
        result = Result()
        try:
            if (source := self.open(one)) and self.registry.sniffer.may_concern_us(source.text):
                result = self._file_check(source).run(one.share, one.shares)
            result.read.add(one.path)
        except NotAFile as error:
            result.skipped.append(Skipped(one.path, str(error)))
        except Unreadable as error:
            result.fail(one.path, str(error))
        return result

    def open(self, one: Input) -> Source | None:
        """None for a file that cannot be read as text, and is not ours either."""
        data = read_bytes(one.path, named=one.named) if one.data is None else one.data
        if holds_oversized_document(data):
            if self.registry.sniffer.looks_like_ours(data):
                raise Unreadable(TOO_LARGE)
            return None
        try:
            return Source.decode(one.path, data)
        except UnicodeDecodeError as error:
            if not self.registry.sniffer.looks_like_ours(data.replace(b"\0", b"")):
                return None
            line = data.count(b"\n", 0, error.start) + 1
            raise Unreadable(f"line {line} is not valid {error.encoding.upper()}; save the file as UTF-8") from None

    def fix(self, source: Source, *, unsafe: bool) -> tuple[Source, int]:
        """The source with every fix made, and their number. One fix can make way for another."""
        total = 0
        for _ in range(_MOST_FIX_PASSES):
            check = self._file_check(source, keep_repairs=True)
            check.run()
            wanted = [repair for repair in check.repairs if repair.safe or unsafe]
            source, count = repairs.apply(source, wanted, partial(read_in_its_dialect, registry=self.registry))
            if not count:
                break
            total += count
        return source, total

    def has_run(self, rule: str, path: str) -> bool:
        """True also for a name that is no longer a rule's."""
        profile = self._profile(path)
        return all(one.name != rule or one in profile.rules for one in profile.known)

    def _file_check(self, source: Source, *, keep_repairs: bool = False) -> FileCheck:
        return FileCheck(source, self._profile(source.path), self.workspace, keep_repairs=keep_repairs)

    def _profile(self, path: str) -> Profile:
        return self.configs.for_file(path).profile(path)
