"""The base class of the kinds of model that scikit-learn trains. Importing it imports no NumPy."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from lcgui.core.base import limits
from lcgui.core.learning.declaration import Learner, Size

if TYPE_CHECKING:
    from lcgui.core.data.problem import Problem
    from lcgui.core.learning.base_settings import BaseSettings


class LibraryLearner(Learner):
    """A kind of model that scikit-learn trains, and that is then copied into our own arrays.

    A subclass estimates its own `seconds`, and fits by `library.parts` or `library.whole`.
    """

    quicker = "Use fewer samples or features."
    """What to do if training would take too long."""

    def check_time(self, problem: Problem, settings: BaseSettings) -> float:
        """Return the estimated seconds of a run, or refuse it if they are too many."""
        size = Size(len(problem.train), problem.data.features, len(problem.classes))
        seconds = self.seconds(settings, size)
        what = f"{self.title} on {size.samples:,} samples of {size.features:,} features"
        limits.check_time(what, seconds, self.quicker)
        return seconds

    def cost(self, settings: BaseSettings) -> float:
        return 2000

    def runs_together(self, size: Size) -> int:
        each = size.samples * (24 * size.features + 2000 * (size.classes + 3))
        return max(limits.MODEL_BYTES // each, 1)

    def unshared_values(self, run: Any, problem: Problem, settings: BaseSettings) -> int:
        return sum(array.size for array in run.model.arrays().values())

    def library_model(self, settings: BaseSettings) -> Any:
        """Return the unfitted estimator, for settings whose automatic choices are filled in."""
        raise NotImplementedError


def class_weight(settings: BaseSettings) -> str | None:
    return "balanced" if settings.balance else None
