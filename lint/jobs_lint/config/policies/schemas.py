"""A policy that is a JSON Schema."""

import re
from collections.abc import Callable, Iterator
from typing import Any

from jsonschema import Draft202012Validator, SchemaError, ValidationError
from referencing import Registry as SchemaRegistry
from referencing.exceptions import Unresolvable
from referencing.jsonschema import DRAFT202012

from jobs_lint.config.loading import mistake
from jobs_lint.config.policies.expectations import expectation
from jobs_lint.kubernetes.workloads import Workload
from jobs_lint.problems import Problem
from jobs_lint.syntax.nodes import Node, written
from jobs_lint.syntax.unknowns import is_undecided
from jobs_lint.views.base import View
from jobs_lint.wording import closest, code

# These keywords fail for what is not written, which a template or a patch may yet supply.
_ABOUT_ABSENCE = ("required", "dependentRequired", "minProperties", "minItems", "maxItems")
_BY_NAME = ("properties", "patternProperties")
_ABOUT_ONE_LEVEL = (*_ABOUT_ABSENCE, "additionalProperties", "type", "maxProperties")


def schema_check(entry: Node, message: str, advice: str) -> Callable[[View], Iterator[Problem]]:
    validator = _validator(entry["schema"])

    def check(view: View) -> Iterator[Problem]:
        if not view.node or _is_fragment(view):
            return
        try:
            errors = list(validator.iter_errors(_data(view.node)))
        except RecursionError:
            raise mistake(entry["schema"], "the schema refers to itself without end") from None
        for error in errors:
            told = "; ".join(filter(None, (advice, expectation(error))))
            yield from (Problem(node, message, told) for node in _offenders(view.node, error))

    return check


def _is_fragment(view: View) -> bool:
    """A TrainJob's pods and containers are only the parts that it changes in its runtime."""
    job = view.resource
    return view is not job and isinstance(job, Workload) and not job.writes_whole_pods


def _validator(node: Node) -> Draft202012Validator:
    schema: Any = node.data()
    try:
        Draft202012Validator.check_schema(schema)
    except SchemaError as error:
        raise mistake(_at(node, error), f"not a valid JSON Schema: {error.message}") from None
    registry: SchemaRegistry[Any] = SchemaRegistry()  # an empty registry has no way to fetch anything
    resolver = registry.resolver_with_root(DRAFT202012.create_resource(schema))
    for reference in (one for one in node.walk() if one.name in ("$ref", "$dynamicRef") and one.string):
        if not reference.text.startswith("#"):
            raise mistake(reference, f"remote $ref {code(reference.text)} is refused: put the schema under `$defs`")
        try:
            Draft202012Validator.check_schema(resolver.lookup(reference.text).contents)
        except (Unresolvable, SchemaError, ValueError, TypeError):
            raise mistake(reference, f"$ref {code(reference.text)} leads to no schema") from None
    _check_keywords(node)
    return Draft202012Validator(schema, registry=registry)


def _check_keywords(schema: Node) -> None:
    """JSON Schema ignores a misspelt keyword, and the policy would never fire."""
    keywords = [*Draft202012Validator.VALIDATORS, "then", "else", "$defs", "minContains", "maxContains"]
    for entry in schema.entries:
        if entry.name not in keywords and (guess := closest(entry.name, keywords, cutoff=0.8)):
            raise mistake(entry.key, f"unknown keyword {code(entry.name)}: did you mean {code(guess)}?")
        if entry.name not in ("const", "enum", "default", "examples", "dependentRequired"):
            holds_several = entry.name.lower().endswith(("defs", "definitions", "schemas")) or entry.name in _BY_NAME
            for inner in entry.entries if holds_several else entry.items or [entry]:
                _check_keywords(inner)


def _data(node: Node) -> Any:
    """Null fields are left out, as the API server drops them."""
    if node.fields:
        return {name: _data(child) for name, child in node.fields.items() if not child.absent}
    return [_data(item) for item in node] if node.items else node.data()


def _at(node: Node, error: ValidationError | SchemaError) -> Node:
    for step in error.absolute_path:
        node = node.child(step)
    return node


def _offenders(root: Node, error: ValidationError) -> list[Node]:
    node = _at(root, error)
    inspected = [node] if error.validator in _ABOUT_ONE_LEVEL else node.walk()
    if not {"then", "else"}.isdisjoint(error.schema_path):  # the condition may have read anything
        inspected = root.walk()
    if node.unknown or (error.validator != "additionalProperties" and any(map(is_undecided, inspected))):
        return []
    if isinstance(error.schema, dict) and error.validator == "additionalProperties":
        allowed, patterns = error.schema.get("properties", {}), error.schema.get("patternProperties", {})
        extra = [e for e in node.entries if e.name not in allowed and not any(re.search(p, e.name) for p in patterns)]
        return [entry.key for entry in extra if written(entry)]
    if "propertyNames" in error.schema_path and isinstance(error.instance, str):
        return [node[error.instance].key]
    if error.validator == "required" and isinstance(error.validator_value, list):
        return [node[name] for name in error.validator_value if node[name].absent][:1]
    # `not: {required: [key]}` is how a schema forbids a key.
    banned = error.validator_value.get("required") if isinstance(error.validator_value, dict) else None
    return [node[banned[0]].key if error.validator == "not" and banned and node.fields else node]
