"""An object as its controller merges it with the template that it names."""

from abc import ABC, abstractmethod
from collections.abc import Iterator

from jobs_lint.problems import Problem
from jobs_lint.views.base import Resource, View


class Merge(View, ABC):
    """Rules visit its parts. A fault that the template has by itself is left for the template's own check."""

    template: Resource

    @abstractmethod
    def parts(self) -> Iterator[View]:
        """The views that may have a fault which neither object has alone."""

    @abstractmethod
    def placed(self, problem: Problem) -> Problem | None:
        """A problem in one of the parts, as it is reported for the object."""
