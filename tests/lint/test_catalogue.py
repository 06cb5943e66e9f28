from collections.abc import Sequence

import pytest

from jobs_lint.kubernetes.pods import Container, Pod
from jobs_lint.manual import rule_list
from jobs_lint.rule import Catalogue, Quantity, Severity
from jobs_lint.views.base import View
from jobs_lint_rules import all_rules
from scripts.rule_index import defined_rules
from scripts.schemas.settings import settings_of


def slow_start(pod: Pod, *, strict: bool = False, team: str = "", size: Quantity = "1Gi", tags: Sequence[str] = ()):
    return []


def test_name_that_is_taken_fails_at_once():
    catalogue = Catalogue()
    catalogue.group("one").rule(Severity.ERROR)(slow_start)
    with pytest.raises(ValueError, match="already a rule or group called slow-start"):
        catalogue.group("two").rule(Severity.ERROR)(slow_start)
    with pytest.raises(ValueError, match="already a rule or group called slow-start"):
        catalogue.group("slow-start")


def test_check_from_another_module_is_refused():
    with pytest.raises(ValueError, match="same module"):
        defined_rules()[0].also(slow_start)


def test_rule_has_the_group_that_it_declares():
    rule = Catalogue().group("taste", on_by_default=False).rule(Severity.WARNING)(slow_start)
    assert (rule.name, rule.group, rule.on_by_default) == ("slow-start", "taste", False)


def test_opt_in_rule_is_off_in_a_group_that_is_on():
    rule = Catalogue().group("yaml").rule(Severity.WARNING, opt_in=True)(slow_start)
    others = [one for one in all_rules() if one.group == "yaml"]
    heading, first, *rest = rule_list([rule, *others], as_json=False).splitlines()
    assert (rule.on_by_default, heading) == (False, "yaml")
    assert first.endswith("(off by default)")
    assert not any("off by default" in line for line in rest)


def test_settings_take_their_types_from_the_parameters():
    rule = Catalogue().group("one").rule(Severity.ERROR)(slow_start)
    assert settings_of(rule)["properties"] == {
        "strict": {"type": "boolean"},
        "team": {"type": "string"},
        "size": {"type": "string", "format": "quantity"},
        "tags": {"type": "array", "items": {"type": "string"}},
    }


class LaterPod(Pod):
    pass


def by_class(pod: Pod):
    return []


def by_classes(part: Pod | Container):
    return []


def by_name(pod: "Pod"):
    return []


def by_names(part: "Container | Pod"):
    return []


@pytest.mark.parametrize(
    ("check", "visits_containers"), [(by_class, False), (by_name, False), (by_classes, True), (by_names, True)]
)
def test_check_visits_the_views_that_it_names_and_their_subclasses(check, visits_containers):
    rule = Catalogue().group("one").rule(Severity.ERROR)(check)
    assert rule.checks_for(Pod) == rule.checks_for(LaterPod) == [check]
    assert rule.checks_for(Container) == ([check] if visits_containers else [])
    assert rule.checks_for(View) == []
