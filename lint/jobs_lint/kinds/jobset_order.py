"""The order in which a JobSet's jobs start."""

from functools import lru_cache

from jobs_lint.syntax.nodes import Node


def completed_before(spec: Node, entry: Node) -> frozenset[str] | None:
    """The jobs that `dependsOn` makes end before one starts. None if they are unknown."""
    return _completed_before_each(spec["replicatedJobs"]).get(entry["name"].text)


@lru_cache(maxsize=1)
def _completed_before_each(entries: Node) -> dict[str, frozenset[str]]:
    """A job can only depend on earlier ones."""
    found: dict[str, frozenset[str]] = {}
    for entry in entries:
        dependencies = entry["dependsOn"]
        if dependencies.open or not all(one["name"].text in found and one["status"] for one in dependencies):
            continue
        completed = frozenset(one["name"].text for one in dependencies if one["status"].text == "Complete")
        if entry["name"]:
            found[entry["name"].text] = completed.union(*(found[one["name"].text] for one in dependencies))
    return found
