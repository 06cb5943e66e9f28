"""Checks one file: every document, every view in it, every rule that visits such a view."""

from collections.abc import Iterable, Iterator
from itertools import islice

from jobs_lint.config.selection import expand, selectable_names
from jobs_lint.config.settings import Profile
from jobs_lint.engine.findings import Located, Locator
from jobs_lint.engine.problems import Raised, worth_reporting
from jobs_lint.engine.suppressions import MARK, Suppressions
from jobs_lint.errors import JobsLintError, Unreadable, describe_bug
from jobs_lint.fixes.repairs import Repair
from jobs_lint.kinds.building import views_of
from jobs_lint.results import Checked, Result, Skipped
from jobs_lint.syntax.documents import Document, OpaqueTemplate
from jobs_lint.syntax.extents import Extent, split, split_block
from jobs_lint.syntax.nodes import Node, point
from jobs_lint.syntax.parser import BadYaml
from jobs_lint.syntax.source import Source
from jobs_lint.views.base import Resource, View
from jobs_lint.views.text import BrokenYaml, IdleSuppression, YamlDocument
from jobs_lint.workspace.loading import Loaded
from jobs_lint.workspace.workspace import Workspace

_DEEPEST_WRAPPING = 3


class FileCheck:
    def __init__(self, source: Source, profile: Profile, workspace: Workspace, *, keep_repairs: bool = False) -> None:
        self.source, self.profile, self.workspace = source, profile, workspace
        self._looks_like_ours = workspace.registry.sniffer.looks_like_ours
        self.result = Result()
        self.repairs: list[Repair] = []
        self._keep_repairs = keep_repairs  # a repair holds on to its document's tree
        self._views: list[View] = []
        self._located: list[Located] = []
        self._broken: list[tuple[Extent, BadYaml | OpaqueTemplate]] = []
        self._suppressions = Suppressions(source) if MARK in source.text else None

    def run(self, share: int = 0, shares: int = 1) -> Result:
        """Check every document or, for a worker process, one share of them."""
        if self._suppressions and shares > 1:  # whether a comment is used takes the whole file to tell
            return self.result if share else self.run()
        for extent in islice(split(self.source), share, None, shares):
            self._check_guarded(extent)
            # Views refer to each other in circles. Emptying them frees the tree while it is still in the cache.
            while self._views:
                vars(self._views.pop()).clear()
        if self._broken and not self._looks_like_ours(self.source.text):
            self._broken = []
        self._report_broken()
        self._suppress()
        self.result.findings = [one.finding for one in self._located]
        self.repairs = [one.repair for one in self._located if one.repair]
        reported = {one.offset for one in self._located}
        for extent, error in self._broken:
            # What was not read is never passed in silence, even with `invalid-yaml` off.
            if isinstance(error, BadYaml) and error.offset not in reported and self._looks_like_ours(extent.text):
                self._skip(f"invalid YAML on line {self.source.line_at(error.offset)}")
        return self.result

    def _check_guarded(self, extent: Extent, depth: int = 0) -> None:
        try:
            self._check(extent, depth)
        except (BadYaml, OpaqueTemplate) as error:
            self._broken.append((extent, error.with_traceback(None)))
        except Unreadable as error:
            if self._looks_like_ours(extent.text):
                self.result.fail(self.source.path, str(error))
        except JobsLintError:
            raise
        except Exception as error:  # a bug of ours must not hide the findings in other documents
            line = self.source.line_at(extent.start)
            self.result.fail(self.source.path, f"{describe_bug(error)}, on the document at line {line}")

    def _check(self, extent: Extent, depth: int) -> None:
        loaded = self.workspace.load(extent)
        raised = self._raise(loaded)
        # Only a document with findings is worth the search for a kustomization that completes it.
        if raised and (adjust := self.workspace.adjustment(self.source.path)):
            loaded = self.workspace.load(extent, adjust)
            raised = self._raise(loaded)
        document = loaded.document
        if self._suppressions:
            self._suppressions.note_strings(document)
        self._locate(extent, document, raised)
        ours = [resource for resource in loaded.resources if resource.concerns_us]
        for resource in ours:
            self._list(resource, document)
        for string in loaded.strings:
            self._check_string(string, depth)
        if document.templated and not ours and not loaded.strings and _hides_its_kind(document.root):
            if self._looks_like_ours(document.text):
                self._skip("a template decides its kind or apiVersion")

    def _check_string(self, string: Node, depth: int) -> None:
        if self._looks_like_ours(self.source.text[string.start : string.end]):
            blocks = split_block(string) if depth < _DEEPEST_WRAPPING else []
            for block in blocks:
                self._check_guarded(block, depth + 1)
            if not blocks:
                self._skip(f"the manifest on line {self.source.line_at(string.start)} is not in a `|` string")

    def _list(self, resource: Resource, document: Document) -> None:
        line = self.source.line_at(resource.node.start)
        self.result.checked.append(
            Checked(self.source.path, line, resource.kind, resource.display_name, document.templated)
        )
        if resource.target:
            self.result.targets.add(resource.targets.label(resource.target))

    def _skip(self, reason: str) -> None:
        self.result.skipped.append(Skipped(self.source.path, reason))

    def _raise(self, loaded: Loaded) -> list[Raised]:
        ours = [resource for resource in loaded.resources if resource.concerns_us]
        raised: list[Raised] = []
        for resource in ours:
            views = list(views_of(resource))
            self._views += views
            raised += self._visit(views, resource)
        if ours and loaded.document.repeats:
            raised += self._visit([YamlDocument(loaded.document)], ours[0] if len(ours) == 1 else None)
        return list(worth_reporting(raised, loaded.document)) if raised else []

    def _visit(self, views: Iterable[View], resource: Resource | None) -> list[Raised]:
        checks_for = self.profile.checks_for
        return [
            Raised(rule, problem, resource)
            for view in views
            for rule, check in checks_for(type(view))
            for problem in check(view)
        ]

    def _locate(self, extent: Extent, document: Document | None, raised: list[Raised]) -> None:
        if raised:
            located = map(Locator(extent, document, self.profile).locate, raised)
            self._located += located if self._keep_repairs else (one._replace(repair=None) for one in located)

    def _report_broken(self) -> None:
        for extent, error in self._broken:
            if isinstance(error, OpaqueTemplate):
                if self._looks_like_ours(extent.text):
                    self._skip(str(error))
            elif not extent.embedded or extent.text.lstrip().startswith(("apiVersion:", "kind:")):
                node = point(self.source, error.offset, min(error.offset + 1, self.source.line_span(error.offset)[1]))
                self._locate(extent, None, self._visit([BrokenYaml(node, error.problem)], None))

    def _suppress(self) -> None:
        if not self._suppressions:
            return
        self._drop_silenced(self._suppressions)
        if self.result.checked:
            whole = Extent(self.source, 0, len(self.source.text))
            self._locate(whole, None, self._visit(self._idle(self._suppressions), None))
            self._drop_silenced(self._suppressions)  # `unused-suppression` can be suppressed too

    def _drop_silenced(self, suppressions: Suppressions) -> None:
        silenced = suppressions.silenced([(one.offset, one.rule) for one in self._located])
        self._located = [one for index, one in enumerate(self._located) if index not in silenced]

    def _idle(self, suppressions: Suppressions) -> Iterator[IdleSuppression]:
        names = selectable_names(self.profile.known)
        fully_read = not (self._broken or self.result.skipped or any(one.templated for one in self.result.checked))
        for name, node in suppressions.unused():
            # A comment about a rule that did not run may well be needed.
            ran = len(expand([name], self.profile.rules)) == len(expand([name], self.profile.known))
            if name not in names or (ran and fully_read and name != "unused-suppression"):
                yield IdleSuppression(node, name, names)


def _hides_its_kind(root: Node) -> bool:
    return "kind" in root.fields and (root["kind"].unknown or root["apiVersion"].unknown)
