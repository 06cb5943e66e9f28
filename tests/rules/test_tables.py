"""Holds every row of every table to the schema, and to the cases under tests/rules/values."""

import importlib
import pkgutil

import pytest

import jobs_lint_rules
from jobs_lint.schemas.shapes import bundled
from jobs_lint_rules._tables import Table
from tests.values import RULES, cases

MODULES = [
    importlib.import_module(module.name)
    for module in pkgutil.walk_packages(jobs_lint_rules.__path__, "jobs_lint_rules.")
]
TABLES = {
    table: f"{module.__name__.removeprefix('jobs_lint_rules.')}.{name}"
    for module in MODULES
    for name, table in vars(module).items()
    if isinstance(table, Table)
}
# These fields may not be set at all.
NO_GOOD_VALUE = {"ephemeralContainers.*.name", "readinessProbe.terminationGracePeriodSeconds"}


def schema_has(schema, file, path):
    if "$ref" in schema:
        other, _, name = schema["$ref"].partition("#/$defs/")
        file = other.removesuffix(".json") or file
        return schema_has(bundled(file)["$defs"][name], file, path)
    if not path:
        return True
    child = schema.get("items") if path[0] == "*" else schema.get("properties", {}).get(path[0])
    return child is not None and schema_has(child, file, path[1:])


def definition_has(definition, path):
    file, _, name = definition.rpartition("/")
    return schema_has({"$ref": f"#/$defs/{name}"}, file or "kubernetes", path)


@pytest.mark.parametrize("table", TABLES, ids=TABLES.get)
def test_every_path_is_in_the_schema(table):
    definitions = table.definition.split("|")
    strays = [row.path for row in table.rows() if not any(definition_has(one, row.path) for one in definitions)]
    assert strays == []


@pytest.mark.parametrize("path", ["port.*.name", "ports.name", "ports.*.nmae", "image.*", "image.name"])
def test_a_misspelt_path_is_not_in_the_schema(path):
    assert not definition_has("Container", path.split("."))


def nodes_at(node, path):
    if not path:
        return [node]
    if not node:
        return []
    children = node.items if path[0] == "*" else [node[path[0]]]
    return [found for child in children for found in nodes_at(child, path[1:])]


def test_every_row_has_a_bad_case_and_a_good_one(monkeypatch):
    visits, problems = [], Table.problems

    def recording(table, node):
        assert table in TABLES, "a table must be a global of its module"
        visits.append((table, node))
        return problems(table, node)

    monkeypatch.setattr(Table, "problems", recording)
    unfired = {table: set(table.rows()) for table in TABLES}
    unpassed = {table: {row for row in table.rows() if ".".join(row.path) not in NO_GOOD_VALUE} for table in TABLES}
    for case in (case for rule in RULES for case in cases(rule)):
        visits.clear()
        messages = {finding.message for finding in case.findings()}
        for table, root in visits:
            if case.is_bad:
                unfired[table] -= {row for row in unfired[table] if fires(row, root, messages)}
            else:
                unpassed[table] -= {row for row in unpassed[table] if any(nodes_at(root, row.path))}

    lacking = [
        f"{TABLES[table]} has no {sort} case for {'.'.join(row.path) or 'its root'} ({row.check.__qualname__})"
        for sort, left in (("bad", unfired), ("good", unpassed))
        for table, rows in left.items()
        for row in rows
    ]
    assert not lacking, "\n".join(sorted(lacking))


def fires(row, root, messages):
    """Whether one of the messages that the user got is this row's."""
    problems = (row.check(node) for node in nodes_at(root, row.path))
    return any(problem.message in messages for problem in problems if problem)
