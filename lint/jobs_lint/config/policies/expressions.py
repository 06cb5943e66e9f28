"""A policy's `expression` and `when`, and the values in its message."""

import re
from collections.abc import Iterator, Sequence

from jobs_lint.config.loading import mistake
from jobs_lint.expressions.checking import NameCheck, Sort, job_sort, sort_of
from jobs_lint.expressions.evaluation import Evaluation
from jobs_lint.expressions.jobs import variables_for
from jobs_lint.expressions.trees import BadExpression, Tree, parse
from jobs_lint.expressions.values import UNKNOWN, NotSet, Value, failure_in, is_number, shown
from jobs_lint.kinds.records import KindRecord
from jobs_lint.kinds.trainer.stock import on_a_stock_runtime
from jobs_lint.kubernetes.workloads import Workload
from jobs_lint.problems import Problem
from jobs_lint.schemas.shapes import Shape, definition
from jobs_lint.syntax.nodes import Node
from jobs_lint.targets import Targets

_FIELD = re.compile(r"\{\{(.{1,500}?)\}\}", re.DOTALL)
_LONGEST_SHOWN = 200


class Expression:
    def __init__(self, node: Node, kinds: Sequence[KindRecord]) -> None:
        self._name, self._names = node.name, NameCheck()
        self._scope = {"job": job_sort(), "object": Sort(lambda: sort_of(_shapes_of(kinds)).fields())}
        self._tree = self._compiled(node.text, node, self._scope)
        self._shown: dict[str, Tree] = {}

    def prepare_to_show(self, text: Node) -> None:
        """A message may use the variables of the expression's loops too."""
        for field in _FIELD.findall(text.text):
            self._shown[field] = self._compiled(field, text, self._names.loop_variables | self._scope)

    def as_condition(self, job: Workload) -> bool | Problem:
        """A job that lacks what a condition reads does not meet it."""
        evaluation = Evaluation(variables_for(job))
        result = evaluation.result_of(self._tree)
        if result is UNKNOWN or isinstance(result, NotSet):
            return False
        return self._failure(reason, evaluation, job) if (reason := failure_in(result)) else bool(result)

    def problems(self, job: Workload, message: str, advice: str) -> Iterator[Problem]:
        evaluation = Evaluation(variables_for(job))
        result = evaluation.result_of(self._tree)
        reason = failure_in(result)
        if result is UNKNOWN or (not reason and result):
            return
        if reason and not isinstance(result, NotSet):
            yield self._failure(reason, evaluation, job)
            return
        place = _place(evaluation, job)
        related: dict[Node, str] = {}
        message, advice = (self._filled(text, job, evaluation, related) for text in (message, advice))
        problem = Problem(place, message, advice, {one: note for one, note in related.items() if one is not place})
        is_guessed = any(group.is_assumed for group in job.groups) and place.start == job.anchor.start
        yield on_a_stock_runtime(problem, job.anchor) if is_guessed else problem

    def _failure(self, reason: str, evaluation: Evaluation, job: Workload) -> Problem:
        place = _place(evaluation, job)
        return Problem(place, f"the policy's `{self._name}` fails on this job: {reason}", "correct the policy")

    def _filled(self, text: str, job: Workload, earlier: Evaluation, places: dict[Node, str]) -> str:
        """`places` gets where each shown text is written, which also keeps a secret there hidden."""

        def value_for(field: re.Match[str]) -> str:
            unused: dict[str, Value] = dict.fromkeys(self._names.loop_variables, UNKNOWN)
            evaluation = Evaluation(unused | earlier.last_items | variables_for(job))
            value = evaluation.result_of(self._shown[field[1]])
            if evaluation.place and not is_number(value):
                places[evaluation.place] = field[1].strip()
            return shown(value)[:_LONGEST_SHOWN]

        return _FIELD.sub(value_for, text)

    def _compiled(self, text: str, place: Node, scope: dict[str, Sort]) -> Tree:
        try:
            tree = parse(text)
            self._names.visit(tree, scope)
        except BadExpression as error:
            raise mistake(place, str(error)) from None
        except RecursionError:
            raise mistake(place, "the expression is nested too deeply") from None
        return tree


def _place(evaluation: Evaluation, job: Workload) -> Node:
    return (job.name or job.anchor) if evaluation.place is None else evaluation.place


def _shapes_of(kinds: Sequence[KindRecord]) -> list[Shape]:
    """At every version and release. Empty if one of the kinds has no schema, and so may have any field."""
    schemas = [version.schema for kind in kinds for version in kind.versions]
    newest = [schema(Targets()) for schema in schemas if schema]
    if len(newest) < len(schemas):
        return []
    return [
        definition(release, shape.name, shape.file) if shape.name else shape
        for shape in newest
        for release in shape.schema_release.siblings()
    ]
