"""What several rules say about a name that refers to nothing."""

from collections.abc import Collection

from jobs_lint.rule import Node, Problem, code, suggest
from jobs_lint.views.base import View


def no_such(place: Node, name: str, complaint: str, choices: Collection[str], view: View) -> Problem:
    message, guess = f"{complaint} {code(name)}", suggest(name, choices)
    if not view.resource.generated:
        return Problem(place, message, guess or "declare it, or correct the name")
    advice = "this file is compiled, so correct the `@dsl.pipeline` function"
    return Problem(place, message, f"{advice}; {guess}" if guess else advice)
