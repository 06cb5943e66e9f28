"""The text of a trial, in which Katib replaces `${trialParameters.NAME}`."""

import re
from typing import NamedTuple

from jobs_lint.kinds.katib.experiments import Experiment
from jobs_lint.kubernetes.objects import CONFIG_MAP, KubernetesObject
from jobs_lint.syntax.nodes import Cause, Node, written

TRIAL_PARAMETER = re.compile(r"\$\{trialParameters\.([^{}$\n]{1,200})\}")
TRIAL_METADATA = re.compile(r"\$\{trialSpec\.([^{}$\n]{1,200})\}")
_TEMPLATE_TAG = re.compile(r"\{[{%]")


class TrialText(NamedTuple):
    strings: list[Node]  # as they are written
    is_whole: bool  # false if another template, or a patch, may add to it

    def matches(self, pattern: re.Pattern[str]) -> list[tuple[Node, re.Match[str]]]:
        found = ((string, match) for string in self.strings for match in pattern.finditer(string.text))
        # What differs from the file's own text has a masked template tag in it.
        return [(string, match) for string, match in found if match[0] in string.source.text[string.start : string.end]]


def template_config_map(experiment: Experiment) -> KubernetesObject | None:
    """The ConfigMap that holds the trial, if it is in the repository."""
    source = experiment.template["configMap"]
    name, namespace = source["configMapName"].text, source["configMapNamespace"].text
    if not (name and namespace and experiment.trial_spec.absent):
        return None
    return experiment.neighbours.named(CONFIG_MAP, name, namespace).found


def trial_text(experiment: Experiment) -> TrialText | None:
    """None if the trial is not to be seen."""
    if experiment.trial_spec:
        return _text_of(experiment.trial_spec, experiment)
    config_map, key = template_config_map(experiment), experiment.template.get("configMap", "templatePath").text
    if config_map and written(entry := config_map.node["data"][key]).string:
        return _text_of(entry, config_map)
    return None


def _text_of(root: Node, home: KubernetesObject) -> TrialText:
    nodes = list(root.walk())
    strings = [written(node) for node in nodes if written(node).string and node.cause is not Cause.PATCH]
    has_tags = home.context.document.branches is not None or any(_TEMPLATE_TAG.search(one.text) for one in strings)
    return TrialText(strings, is_whole=not has_tags and not any(map(_is_left_to_another_tool, nodes)))


def _is_left_to_another_tool(node: Node) -> bool:
    """A value with one of Katib's own placeholders is unknown too."""
    return node.open and (node.cause is Cause.PATCH or "${trial" not in written(node).text)
