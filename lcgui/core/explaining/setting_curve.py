"""Training and validation scores against one setting, with every other setting as it is."""

from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from lcgui.core.base.errors import LcguiError
from lcgui.core.base.tasks import Progress, Task, relay
from lcgui.core.data import scores
from lcgui.core.data.problem import Problem
from lcgui.core.learning import registry
from lcgui.core.learning.declaration import Size
from lcgui.core.learning.run import Run
from lcgui.core.learning.settings import Settings

LAMBDAS = (1e-6, 1e-5, 3e-5, 1e-4, 3e-4, 1e-3, 3e-3, 0.01, 0.03, 0.1, 0.3, 1.0, 3.0, 10.0)
_QUICK_SECONDS = 0.25
"""The longest estimated run for which a curve is computed without being asked for."""


@dataclass(frozen=True, eq=False)
class SettingCurve:
    """The scores at each value of a setting."""

    values: np.ndarray
    """The values, ascending."""
    curves: dict[str, np.ndarray]
    """Each score as (values, 2) for training and validation, or NaN where there is no model."""

    @classmethod
    def empty(cls, values: tuple[float, ...] = ()) -> "SettingCurve":
        return cls(np.array(values), {x: np.full((len(values), 2), np.nan) for x in scores.SCORES})

    def through(self, value: float, run: Run) -> "SettingCurve":
        """Return the curve with the point of a finished run."""
        others = self.values != value
        place = int(np.searchsorted(self.values, value))
        curves = {
            name: np.insert(curve[others], place, run.curves[name][-1], axis=0)
            for name, curve in self.curves.items()
        }
        return SettingCurve(np.insert(self.values[others], place, value), curves)


def nearest(values: tuple[float, ...], wanted: float) -> float:
    """Return the value that is closest on a log scale."""
    return min(values, key=lambda value: abs(np.log(value / max(wanted, 1e-300))))


def is_quick(problem: Problem, settings: Settings) -> bool:
    """Return whether the curve is quick enough to compute without being asked for."""
    kind = registry.learner(settings.model)
    return kind.likely_seconds(settings, Size.of(problem.data)) <= _QUICK_SECONDS


def setting_curve(
    problem: Problem, settings: Settings, name: str, values: tuple[float, ...]
) -> Task[SettingCurve]:
    """Train a run for each value. Progress reports hold the curve so far."""
    curve = SettingCurve.empty(values)
    for place, value in enumerate(values):
        so_far = Progress(place, len(values), "Trying each value", curve)
        yield so_far
        with suppress(LcguiError):
            training = registry.train(problem, replace(settings, **{name: value}))
            run = yield from relay(training, partial(lambda whole, _: whole, so_far))
            curve = curve.through(value, run)
    return curve
