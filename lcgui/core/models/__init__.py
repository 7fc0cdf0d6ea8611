"""The kinds of model. Each is a file or a folder here, named as in `Settings.model`.

Declarations import no NumPy until they are put to work, so that `lcgui --help` is quick.
"""

from __future__ import annotations

from functools import cache
from typing import TYPE_CHECKING

from lcgui.core.models import guest
from lcgui.core.models.discovery import declared, named

if TYPE_CHECKING:
    from lcgui.core.base.tasks import Task
    from lcgui.core.data.dataset import Dataset
    from lcgui.core.data.problem import Problem
    from lcgui.core.models.declaration import Learner
    from lcgui.core.models.run import Run
    from lcgui.core.models.settings import Settings

_MACHINERY = (
    "curves", "declaration", "diagnosis", "discovery", "evaluation", "explanation", "fitted",
    "guest", "linear", "memory", "params", "plain", "run", "settings", "settings_text",
    "solvers", "thresholds", "verdicts", "weighting",
)  # fmt: skip
"""What the models share. Everything else in this folder is a model."""


@cache
def learners() -> dict[str, Learner]:
    return declared(__name__, "LEARNER", _MACHINERY)


def learner(model: str) -> Learner:
    if model not in learners() and guest.NAME.fullmatch(model):
        return guest.Absent()
    return named(learners(), model, "model")


def train(problem: Problem, settings: Settings, curves: bool = True) -> Task[Run]:
    """Train the model that the settings name: see `Learner.train`."""
    return (yield from learner(settings.model).train(problem, settings, curves))


def usual_model(data: Dataset) -> str:
    """With more than two classes, one against the rest cannot set a middle class apart."""
    return "softmax" if (data.counts > 0).sum() > 2 else "logistic"
