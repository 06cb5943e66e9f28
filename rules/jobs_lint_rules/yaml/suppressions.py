"""Comments and annotations that silence rules."""

from collections.abc import Iterator

from jobs_lint.rule import Problem, Severity, closest, code
from jobs_lint.views.text import BareSuppression, IdleSuppression
from jobs_lint_rules.groups import YAML


@YAML.rule(Severity.WARNING)
def unused_suppression(idle: IdleSuppression) -> Iterator[Problem]:
    """A `jobs-lint: ignore[...]` comment or a `jobs-lint/ignore` annotation silences nothing, or names no rule.

    A comment covers its own line, or the next if it stands alone, and the block that opens there. One that is
    left over or misplaced would hide a later finding. None can silence a rule that the config enforces.
    """
    if not idle.name:
        yield Problem(idle.node, "this comment names no rule, so it does nothing", "write `# jobs-lint: ignore[rule]`")
    elif idle.enforced_in:
        message = f"this cannot silence {code(idle.name)}, since {idle.enforced_in} enforces it"
        yield Problem(idle.node, message, "remove it; an exemption takes an override in that config")
    elif idle.name in idle.known_names:
        yield Problem(
            idle.node, f"nothing here is reported by {code(idle.name)}", "remove it, or move it to the finding"
        )
    else:
        guess = closest(idle.name, idle.known_names)
        advice = f"did you mean {code(guess)}?" if guess else "see --list-rules"
        yield Problem(idle.node, f"there is no rule {code(idle.name)}", advice)


@YAML.rule(Severity.ERROR)
def unexplained_suppression(bare: BareSuppression) -> Iterator[Problem]:
    """A suppression gives no reason, and the config has `require-reasons: true`.

    A comment's reason follows its `]`. An annotation's is the annotation `jobs-lint/ignore-reason`. Without that
    config key this rule finds nothing.
    """
    advice = "add the annotation `jobs-lint/ignore-reason`" if bare.is_annotation else "say why after the `]`"
    yield Problem(bare.node, "this suppression gives no reason", advice)
