"""Rule and group names."""

from collections.abc import Iterable, Sequence

from jobs_lint.catalogue import Rule
from jobs_lint.wording import closest, code

ALL = "all"


class Names:
    """What each name selects. A policy may have the name of a group, and then the name means the policy."""

    def __init__(self, rules: Sequence[Rule]) -> None:
        own = {rule.name for rule in rules}
        self._by_rule = {
            rule.name: (rule.name, ALL) if rule.group in own else (rule.name, rule.group, ALL) for rule in rules
        }
        self.selectable = list(dict.fromkeys([ALL, *(rule.group for rule in rules), *(rule.name for rule in rules)]))

    def of_rule(self, rule: str) -> tuple[str, ...]:
        """The names that select a rule."""
        return self._by_rule[rule]

    def expand(self, names: Iterable[str]) -> set[str]:
        """The rules that these names select."""
        given = set(names)
        return {rule for rule, selecting in self._by_rule.items() if not given.isdisjoint(selecting)}

    def complaint_about(self, name: str) -> str | None:
        if name in self.selectable:
            return None
        guess = closest(name, self.selectable, cutoff=0.6)
        advice = f"did you mean {code(guess)}?" if guess else "see --list-rules"
        return f"unknown rule or group {code(name)}: {advice}"
