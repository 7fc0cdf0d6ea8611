"""The kinds of model. Each is one file here, named as in `Settings.model`."""

from __future__ import annotations

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:  # `lcgui --help` reads the settings, and must not wait for NumPy
    from lcgui.core.base.tasks import Task
    from lcgui.core.data.dataset import Dataset
    from lcgui.core.data.problem import Problem
    from lcgui.core.models.run import Learner, Run
    from lcgui.core.models.settings import Settings


def learner(model: str) -> Learner:
    return import_module(f"{__name__}.{model}").LEARNER


def train(problem: Problem, settings: Settings, curves: bool = True) -> Task[Run]:
    """Train the model that the settings name: see `run.Trainer`."""
    return (yield from learner(settings.model).train(problem, settings, curves))


def usual_model(data: Dataset) -> str:
    """With more than two classes, one against the rest cannot set a middle class apart."""
    return "softmax" if (data.counts > 0).sum() > 2 else "logistic"
