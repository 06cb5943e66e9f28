"""Rule and group names."""

from collections.abc import Iterable, Sequence

from jobs_lint.catalogue import Rule
from jobs_lint.wording import closest, code

ALL = "all"


def expand(names: Iterable[str], rules: Sequence[Rule]) -> set[str]:
    """The rules that these rule and group names stand for."""
    given = set(names)
    return {rule.name for rule in rules if not given.isdisjoint((rule.name, rule.group, ALL))}


def selectable_names(rules: Sequence[Rule]) -> list[str]:
    return [ALL, *{rule.group: None for rule in rules}, *(rule.name for rule in rules)]


def unknown_name(name: str, rules: Sequence[Rule]) -> str | None:
    if name in (names := selectable_names(rules)):
        return None
    guess = closest(name, names, cutoff=0.6)
    return f"unknown rule or group {code(name)}: " + (f"did you mean {code(guess)}?" if guess else "see --list-rules")
