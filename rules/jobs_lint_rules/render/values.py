"""A render fails, or does not do what its values say."""

from collections.abc import Iterator

from jobs_lint.rule import Problem, Severity, code
from jobs_lint.views.renders import FailedRender, RespeltNumber, UnreadKey
from jobs_lint_rules.groups import RENDER


@RENDER.rule(Severity.ERROR)
def render_failed(render: FailedRender) -> Iterator[Problem]:
    """helm or kustomize refuses a render that the config lists.

    Nothing of it can be applied. A chart or kustomization that is not listed may need values or a cluster's help,
    so its failure is only noted as skipped. It needs `--render`.
    """
    message = f"{render.program} cannot render {render.label}: {render.reason}"
    yield Problem(render.node, message, "mend that, or take it out of `render` in the config")


@RENDER.rule(Severity.WARNING)
def misspelt_values_key(key: UnreadKey) -> Iterator[Problem]:
    """Nothing reads a key of a values file, and it is one slip from a key that is read.

    Helm takes any key, so the job silently runs with the chart's default. It needs `--render`.
    """
    message = f"no template reads {code(key.node.text)}, so it has no effect"
    yield Problem(key.node, message, f"did you mean {code(key.meant)}?")


@RENDER.rule(Severity.WARNING)
def number_becomes_exponent(number: RespeltNumber) -> Iterator[Problem]:
    """Helm prints a whole number like `1e+06`, in a command or a variable.

    It reads the numbers of a values file as floats, and prints those of a million or more with an exponent. A flag
    that takes an integer then stops the job as it starts. It needs `--render`.
    """
    text = number.node.text
    message = f"Helm prints {text} as {code(number.spelling)}, which a program cannot read as an integer"
    yield Problem(number.node, message, f'write `"{number.node.value}"`, or print it through `int64` in the template')
