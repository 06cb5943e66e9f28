"""Tells from its text alone whether a file could be ours."""

import re

# A file with none of these in its lower-cased text holds nothing that any rule looks at. Likeliest first.
_HINTS = (
    *("job", "kubeflow", "pipeline", "implementation", "componentref", "pytorch", "trainingruntime", "platforms"),
    *("replica-", "group-name", "group_name", "controller-name", "mpi_role", "-master-0"),
)
_IS = r"""\\?["']?\s{0,9}:\s{0,9}\\?["']?"""
# Each begins with a word, which `re` finds far faster than the start of an alternation.
_MARKS = (
    rf"kind{_IS}(?:(?:PyTorch|TF|XGBoost|Paddle|JAX|MX|MPI|Train)Job|JobSet|(?:Cluster)?TrainingRuntime)",
    rf"apiVersion{_IS}(?:batch/v|trainer\.kubeflow)",
    rf"ReplicaSpecs{_IS}",
    rf"pipelineInfo{_IS}",
    rf"elasticConfig{_IS}",
    rf"""implementation["']?:[\s{{"']{{1,99}}(?:container|graph){_IS}""",
    rf"""componentRef["']?:[\s{{"']{{1,99}}(?:spec|url){_IS}""",
)


def may_concern_us(text: str) -> bool:
    """A quick test that never says no to a file of ours."""
    lowered = text.lower()
    return any(hint in lowered for hint in _HINTS)


def looks_like_ours(text: str | bytes) -> bool:
    """A strict test, for what cannot be parsed or decoded."""
    if isinstance(text, bytes):
        return any(re.search(mark.encode(), text) for mark in _MARKS)
    return any(re.search(mark, text) for mark in _MARKS)
