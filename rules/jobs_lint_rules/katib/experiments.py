"""What Katib's webhook asks of an Experiment's own fields."""

from collections.abc import Iterator

from jobs_lint.kinds.katib.experiments import KINDS_WITH_DEFAULT_CONDITIONS, Experiment
from jobs_lint.kubernetes.names import is_subdomain
from jobs_lint.rule import Node, Problem, Put, Severity, code, listing, safe_fix, written
from jobs_lint.views.numbers import number_at
from jobs_lint_rules._names import SUBDOMAIN
from jobs_lint_rules._tables import Table, at_least, exactly_one, is_empty, must, one_of, required
from jobs_lint_rules.groups import KATIB

_LONGEST_NAME = 40
_RANDOM_SUFFIX = 5
_DEFAULT_PARALLEL_TRIALS = 3
_SPEC = Table(
    "katib/ExperimentSpec",
    {
        "objective|algorithm|trialTemplate": required,
        "objective.type": (required, one_of("minimize", "maximize")),
        "objective.objectiveMetricName": required,
        "algorithm|earlyStopping.algorithmName": required,
        "maxTrialCount|parallelTrialCount": at_least(1),
        "maxFailedTrialCount": at_least(0),
        "resumePolicy": one_of("Never", "LongRunning", "FromVolume"),
        "trialTemplate": exactly_one("trialSpec", "configMap"),
        "trialTemplate.primaryContainerName|trialParameters": required,
        "trialTemplate.configMap.configMapName|configMapNamespace|templatePath": required,
        "trialTemplate.trialParameters.*.name|reference": required,
        "trialTemplate.trialParameters.*.name": must(
            lambda name: "{" not in name and "}" not in name, "has a brace in it", "remove the braces"
        ),
    },
)
_ONE_SEARCH_SPACE = exactly_one("parameters", "nasConfig")


@KATIB.rule(Severity.ERROR)
def katib_invalid_experiment(experiment: Experiment) -> Iterator[Problem]:
    """Katib's webhook refuses an Experiment.

    It needs an objective, an algorithm, a search space and a trial template, and a name of at most 40 characters
    that begins with a letter. No trial count may exceed `maxTrialCount`, and `parallelTrialCount` defaults to 3;
    the fix lowers that default. A trial has no name or namespace of its own. Its conditions have defaults only if
    it is an inline Job, TrainJob, PyTorchJob, TFJob, XGBoostJob or MPIJob. Which algorithms exist is up to the
    cluster, and is not checked.
    """
    spec = experiment.spec
    if problem := _name(experiment):
        yield problem
    if spec.absent:
        yield Problem(spec, "the Experiment has no `spec`", "add an objective, an algorithm, parameters and a trial")
        return
    yield from _SPEC.problems(spec)
    if problem := _ONE_SEARCH_SPACE(spec):
        yield problem
    yield from _budgets(spec)
    yield from _objective_listed_twice(spec["objective"])
    yield from _missing_conditions(experiment)
    yield from _trial_header(experiment)


def _name(experiment: Experiment) -> Problem | None:
    name, prefix = experiment.name, experiment.metadata["generateName"]
    if name.absent and prefix.absent and not experiment.context.wrapped:
        return Problem(name, "the Experiment has no name", "add `metadata.name`")
    if name.text and not is_subdomain(name.text):
        return SUBDOMAIN(name)
    given, room = (prefix, _LONGEST_NAME - _RANDOM_SUFFIX) if name.absent else (name, _LONGEST_NAME)
    if given.text[:1].isdigit():
        return Problem(given, f"{code(given.text)} begins with a digit, which Katib refuses", "begin it with a letter")
    if len(given.text) > room:
        message = f"{given.name} has {len(given.text)} characters, which Katib refuses from 0.18"
        return Problem(given, message, f"shorten it to {room}")
    return None


def _budgets(spec: Node) -> Iterator[Problem]:
    most = number_at(spec["maxTrialCount"])
    if not most or most.value < 1:
        return
    for count in (number_at(spec["parallelTrialCount"]), number_at(spec["maxFailedTrialCount"])):
        if count and count.value > most.value:
            message = f"{count.node.name} {count.value} is above maxTrialCount {most.value}"
            yield Problem(count.node, message, f"lower it to {most.value}", {most.node: "the maximum"})
    if spec["parallelTrialCount"].absent and most.value < _DEFAULT_PARALLEL_TRIALS:
        message = f"maxTrialCount {most.value} is below parallelTrialCount, which defaults to 3"
        fix = safe_fix(Put(spec, ("parallelTrialCount",), most.value))
        yield Problem(most.node, message, f"add `parallelTrialCount: {most.value}`", fix=fix)


def _objective_listed_twice(objective: Node) -> Iterator[Problem]:
    main = objective["objectiveMetricName"]
    for name in objective["additionalMetricNames"]:
        if main.text and name.text == main.text:
            message = f"{code(name.text)} is the objective, so it cannot be an additional metric too"
            yield Problem(name, message, "remove it here", {main: "the objective"})


def _missing_conditions(experiment: Experiment) -> Iterator[Problem]:
    template, kind = experiment.template, experiment.trial_spec["kind"]
    missing = [name for name in ("successCondition", "failureCondition") if is_empty(template[name])]
    is_misspelt = experiment.is_trial_checked and not experiment.trial
    if not missing or is_misspelt:
        return
    if kind.text and kind.text not in KINDS_WITH_DEFAULT_CONDITIONS:
        trial = f"a trial of kind {code(kind.text)}"
    elif template["configMap"] and experiment.trial_spec.absent:
        trial = "a trial in a ConfigMap"
    else:
        return
    message = f"Katib has no default {listing(missing)} for {trial}"
    yield Problem(template[missing[0]], message, f"add {listing(missing, 'and')}")


def _trial_header(experiment: Experiment) -> Iterator[Problem]:
    trial = experiment.trial_spec
    for field in (trial.get("metadata", "name"), trial.get("metadata", "namespace")):
        if field.text or "${trial" in written(field).text:
            message = f"Katib gives each trial its {field.name}, and refuses a template that has one"
            yield Problem(field, message, "remove it")
    missing = [name for name in ("apiVersion", "kind") if is_empty(trial[name])]
    if trial and missing and not experiment.is_trial_checked:
        yield Problem(trial, f"the trial has no {listing(missing)}", f"add {listing(missing, 'and')}")
