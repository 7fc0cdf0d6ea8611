"""The linear support vector machine: the hinge loss, summed over the wrong classes."""

from __future__ import annotations

from typing import TYPE_CHECKING

from lcgui.core.base.glossary import define
from lcgui.core.learning.solvers import solvers
from lcgui.core.linear.declaration import LinearLearner

if TYPE_CHECKING:
    from lcgui.core.learning.settings import Settings

_MANY_SAMPLES = 1000


class SVM(LinearLearner):
    title = "SVM"
    about = define("SVM")
    menu_order = 40
    estimator = "SVMClassifier"
    loss = "hinge"
    smooth = False

    @property
    def solvers(self) -> tuple[str, ...]:
        usual = super().solvers
        return tuple(name for name, kind in solvers().items() if name in usual or kind.rounds_hinge)

    def automatic_solver(self, settings: Settings, samples: int) -> str:
        """Keep BGD for few samples, which are often separable.

        There L-BFGS is no faster, and its result depends on rounding errors.
        """
        return super().automatic_solver(settings, samples) if samples >= _MANY_SAMPLES else "bgd"


LEARNER = SVM()
