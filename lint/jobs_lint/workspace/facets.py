"""What objects can be looked up by, besides their names. Each facet gives pairs of a key and a value."""

from collections.abc import Callable, Iterator

from jobs_lint.kubernetes.objects import KubernetesObject

UNKNOWN_VALUE = ""

Facet = Callable[[KubernetesObject], Iterator[tuple[str, str]]]


def written_labels(item: KubernetesObject) -> Iterator[tuple[str, str]]:
    for labels in (item.metadata["labels"], *item.pod_labels()):
        yield from ((label.name, label.text) for label in labels.entries if label)


def selected_labels(item: KubernetesObject) -> Iterator[tuple[str, str]]:
    for site in item.selectors():
        for term in site.terms:
            yield from ((term.key, value) for value in term.texts or [UNKNOWN_VALUE])


def scaled_object(item: KubernetesObject) -> Iterator[tuple[str, str]]:
    if reference := item.spec["scaleTargetRef"]:
        yield reference["kind"].text, reference["name"].text
