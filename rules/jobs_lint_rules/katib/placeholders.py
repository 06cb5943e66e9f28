"""Placeholders in fields that take no string."""

from collections.abc import Iterator

from jobs_lint.kinds.batch import BatchJob
from jobs_lint.kinds.katib.experiments import Experiment
from jobs_lint.kinds.katib.typed_fields import typed_placeholders
from jobs_lint.rule import Problem, Severity, code
from jobs_lint_rules.groups import KATIB


@KATIB.rule(Severity.ERROR)
def katib_misplaced_placeholder(experiment: Experiment) -> Iterator[Problem]:
    """An inline trial has a placeholder in a field that takes no string.

    Katib replaces text inside the trial's JSON, so `replicas: ${trialParameters.workers}` becomes the string `"2"`,
    and each trial's job is refused. A trial in a ConfigMap is filled in before it is parsed, so there it works. A
    batch Job is different: the webhook tries it with a word for each value, so it takes none in a number or a
    quantity.
    """
    kind = experiment.trial_spec["kind"].text
    is_tried = kind == "Job" and isinstance(experiment.trial, BatchJob)
    for node, is_quantity in typed_placeholders(experiment):
        subject = code(node.name) if node.name else "this item"
        if is_tried:
            message = f"Katib tries a Job with a word for each placeholder, and refuses one in {subject}"
            yield Problem(node, message, "write a fixed value")
        elif not is_quantity:
            message = f"Katib makes {subject} a string, so each trial's {kind} is refused"
            yield Problem(node, message, "move the trial to a ConfigMap, or write a fixed value")
