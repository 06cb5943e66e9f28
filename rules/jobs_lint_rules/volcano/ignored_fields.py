"""The controller passes over, or replaces, something that is written."""

from collections.abc import Iterator

from jobs_lint.kinds.volcano.additions import ray_role
from jobs_lint.kinds.volcano.jobs import VolcanoJob
from jobs_lint.kinds.volcano.pods import INDEX_LABEL, controller_labels
from jobs_lint.kinds.volcano.tasks import Task
from jobs_lint.rule import Problem, Severity, code
from jobs_lint_rules._tables import repeats
from jobs_lint_rules.groups import VOLCANO


@VOLCANO.rule(Severity.WARNING)
def ignored_volcano_field(task: Task) -> Iterator[Problem]:
    """Volcano's controller passes over, or replaces, something that is written.

    It mounts a claim only at the first of `spec.volumes` that names it, and reads any `dependsOn.iteration` but `any`
    as `all`. It replaces its own `volcano.sh/` labels on a pod, and the `ray` plugin replaces the command of the head
    and of the workers.
    """
    iteration = task.node.get("dependsOn", "iteration")
    if iteration.text.lower() not in ("", "all") and iteration.text != "any":
        message = f"Volcano reads the iteration {code(iteration.text)} as `all`"
        yield Problem(iteration, message, "use `any` or `all`")
    for container in task.template.containers:
        if (command := container.node["command"]).items and ray_role(task, container):
            advice = "remove it, or run it in a container of another name"
            yield Problem(command, "the ray plugin replaces this command with `ray start`", advice)
    for name, given in controller_labels(task).items():
        label = task.template.labels[name]
        if label and (name == INDEX_LABEL or (given and given.text != label.text)):
            value = code(given.text) if given else "the index of each pod"
            yield Problem(label.key, f"the controller replaces this label's value with {value}", "remove it")


@ignored_volcano_field.also
def _claim_named_twice(job: VolcanoJob) -> Iterator[Problem]:
    for name, first in repeats(volume["volumeClaimName"] for volume in job.spec["volumes"]):
        message = f"Volcano mounts the claim {code(name.text)} only once, so this path stays empty"
        yield Problem(name, message, "mount it through the template's `volumes` instead", {first: "mounted here"})
