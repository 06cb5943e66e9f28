"""What elasticPolicy, an HPA and a Flyte task all say about their bounds."""

from jobs_lint.rule import Problem
from jobs_lint.views.numbers import Number


def crossed_bounds(least: Number, most: Number) -> Problem:
    message = f"minReplicas {least.value} is above maxReplicas {most.value}"
    return Problem(least.node, message, "lower it, or raise maxReplicas", {most.node: "the maximum"})
