import pkgutil
from collections import Counter
from importlib import import_module

import jobs_lint
from jobs_lint.rule_index import index_text
from jobs_lint.views.base import View
from jobs_lint_rules import INDEX, all_rules
from scripts.rule_index import defined_rules

FACTS = ("name", "group", "severity", "on_by_default", "supersedes", "target", "doc", "settings")


def built_in_views():
    for module in pkgutil.walk_packages(jobs_lint.__path__, "jobs_lint."):
        import_module(module.name)
    return {view for view in with_subclasses(View) if view.__module__.startswith("jobs_lint.")}


def with_subclasses(view):
    yield view
    for subclass in view.__subclasses__():
        yield from with_subclasses(subclass)


def test_index_is_current():
    assert INDEX.read_text(encoding="utf-8") == index_text(defined_rules()), "run python -m scripts.rule_index"


def test_indexed_rule_is_the_same_as_its_definition():
    views = built_in_views()
    for indexed, defined in zip(all_rules(), defined_rules(), strict=True):
        assert [getattr(indexed, fact) for fact in FACTS] == [getattr(defined, fact) for fact in FACTS]
        assert [indexed.checks_for(view) for view in views] == [defined.checks_for(view) for view in views]


def test_each_name_that_a_rule_visits_is_that_of_one_view():
    classes = Counter(one.__name__ for one in {base for view in built_in_views() for base in view.__mro__})
    visited = {name for rule in defined_rules() for names, _ in rule.checks for name in names}
    assert {name: classes[name] for name in visited} == dict.fromkeys(visited, 1)
