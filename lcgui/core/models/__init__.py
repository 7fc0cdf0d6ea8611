"""The kinds of model. Each is one file here, named as in `Settings.model`."""

from importlib import import_module

from lcgui.core.params import Settings
from lcgui.core.problem import Problem
from lcgui.core.run import Learner, Run
from lcgui.core.tasks import Task


def learner(model: str) -> Learner:
    return import_module(f"{__name__}.{model}").LEARNER


def train(problem: Problem, settings: Settings, curves: bool = True) -> Task[Run]:
    """Train the model that the settings name: see `run.Trainer`."""
    return (yield from learner(settings.model).train(problem, settings, curves))
