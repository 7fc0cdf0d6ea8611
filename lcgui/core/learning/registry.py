"""Finds the kinds of model in `core/models`, by the names that `Settings.model` uses."""

from __future__ import annotations

from dataclasses import replace
from functools import cache
from typing import TYPE_CHECKING, Any

from lcgui.core.base.tasks import Task, relay
from lcgui.core.learning import external_model
from lcgui.core.learning.discovery import declared, named

if TYPE_CHECKING:
    from lcgui.core.data.dataset import Dataset
    from lcgui.core.data.problem import Problem
    from lcgui.core.learning.base_settings import BaseSettings
    from lcgui.core.learning.declaration import Learner
    from lcgui.core.learning.fitted import Model
    from lcgui.core.learning.run import Run


@cache
def learners() -> dict[str, Learner]:
    return declared("lcgui.core.models", "LEARNER")


def families() -> dict[str, list[str]]:
    """Return the names of the models in each family, in the order in which they are offered."""
    found: dict[str, list[str]] = {}
    for name, kind in learners().items():
        found.setdefault(kind.family, []).append(name)
    return found


def learner(model: str) -> Learner:
    if model not in learners() and external_model.NAME.fullmatch(model):
        return external_model.MissingExternalLearner()
    return named(learners(), model, "model")


def train(problem: Problem, settings: BaseSettings, curves: bool = True) -> Task[Run]:
    """Train the model that the settings name: see `Learner.train`."""
    return (yield from learner(settings.model).train(problem, settings, curves))


def train_to_end(problem: Problem, settings: BaseSettings, curves: bool = False) -> Task[Run]:
    """Train as one step of a larger task: report the progress, but no unfinished runs."""
    training = train(problem, settings, curves)
    return (yield from relay(training, lambda progress: replace(progress, partial=None)))


def model_at(run: Run, step: int | None) -> Model:
    """Return a run's model at a view's step, which may be None or lie beyond the run."""
    if step is None or step >= run.steps[-1] or learner(run.settings.model).steps_are_settings:
        return run.model
    return run.model_at(max(step, int(run.steps[0])))


def copy_of(estimator: Any) -> Model | None:
    """Copy a fitted scikit-learn estimator into one of our models, if there is one like it.

    The copy's codes are indices into the estimator's `classes_`.
    """
    if len(getattr(estimator, "classes_", ())) < 2 or getattr(estimator, "n_outputs_", 1) > 1:
        return None
    return next(filter(None, (kind.copy_of(estimator) for kind in learners().values())), None)


def usual_model(data: Dataset) -> str:
    """Name the default model for some data.

    With more than two classes it is softmax: one against the rest cannot separate a middle class.
    """
    return "softmax" if (data.counts > 0).sum() > 2 else "logistic"


def refit(
    data: Dataset, settings: BaseSettings, positive: int | None = None, test: Dataset | None = None
) -> Task[Run]:
    """Train on every row of `data` that is no copy of a `test` sample, as for a final test."""
    from lcgui.core.data.copies import training_rows
    from lcgui.core.data.problem import Problem

    problem = Problem(data, (yield from training_rows(data, test)), chosen_positive=positive)
    return (yield from train_to_end(problem, settings))
