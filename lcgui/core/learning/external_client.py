"""The user's own model as one more kind of model, in the window's process."""

import itertools
import secrets
import threading
import weakref
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from queue import SimpleQueue
from typing import Any

import numpy as np

from lcgui.core.base.errors import LcguiError
from lcgui.core.base.tasks import Task
from lcgui.core.data.grid import Grid, Regions
from lcgui.core.data.problem import Problem
from lcgui.core.learning import external_model, registry
from lcgui.core.learning.explanation import Explanation
from lcgui.core.learning.external_server import ModelInfo, ModelRequest
from lcgui.core.learning.fitted import Measure, Model
from lcgui.core.learning.settings import PARAMS, Settings


class ExternalLearner(external_model.MissingExternalLearner):
    """The kind of model that stands for the user's own."""

    title = "Your model"

    def __init__(self, card: ModelInfo, ask: Callable[[ModelRequest], Any]) -> None:
        """Make a learner. `ask` sends a request to the `ModelServer`, and returns its answer."""
        self.name, self.card = f"yours-{secrets.token_hex(4)}", card
        self.about = f"The {card.kind} that you gave to lcgui.explore."
        self._ask, self._lock, self._keys = ask, threading.Lock(), itertools.count()
        self._unused: SimpleQueue[int] = SimpleQueue()

    @contextmanager
    def offered(self) -> Iterator[None]:
        """List it among the kinds of model, for a window that is made meanwhile."""
        titles: Any = PARAMS["model"].choices
        learners = registry.learners()
        learners[self.name], titles[self.name] = self, self.title
        try:
            yield
        finally:
            del learners[self.name], titles[self.name]

    def fit(self, problem: Problem, settings: Settings) -> Model:
        """Fit a copy of the model. If it came with no text labels, named classes go as numbers."""
        data, given = problem.data, np.array(self.card.labels, None if self.card.labels else int)
        labels = np.array(data.classes)
        if labels.dtype.kind == "U" and given.dtype.kind != "U":
            further = given.max(initial=-1) + 1 + np.arange(len(labels))
            labels = np.concatenate([given, further])[: len(labels)]
        copy = _RemoteCopy(self, next(self._keys))
        weakref.finalize(copy, self._unused.put, copy.key)
        has_proba, ours = self.ask(
            ModelRequest(copy.key, data.X[problem.train], labels[data.codes[problem.train]])
        )
        order = np.argsort(labels[problem.classes])
        ours = ours and replace(ours, classes=problem.classes[order])
        return _ExternalModel(copy, problem.classes, order, has_proba, ours)

    def ask(self, request: ModelRequest) -> Any:
        with self._lock:
            unused = tuple(self._unused.get() for _ in range(self._unused.qsize()))
            answer = self._ask(replace(request, unused=unused))
        if isinstance(answer, external_model.ExternalModelError):
            raise answer
        return answer


class _RemoteCopy:
    """A handle on one fitted copy of the model. The server drops the copy when this is freed."""

    def __init__(self, learner: ExternalLearner, key: int) -> None:
        self.learner, self.key = learner, key


class _ExternalModel(Model):
    """A fitted copy of the user's model, which predicts in their process."""

    def __init__(
        self, copy: _RemoteCopy, classes: np.ndarray, order: np.ndarray, has_proba: bool,
        ours: Model | None,
    ) -> None:  # fmt: skip
        """Wrap a fitted copy. `order` has the index in `classes` of each sorted label.

        `ours` is one of our models that predicts the same, and draws its regions quickly.
        """
        self._copy, self.classes, self._order, self._has_proba = copy, classes, order, has_proba
        self._ours = ours if ours and has_proba == (ours.measure == "probability") else None
        self.shaded = has_proba or self._ours is not None
        self.shade_title = self._ours.shade_title if self._ours else ""

    def regions(self, grid: Grid, previous: tuple[Model, Regions] | None = None) -> Task[Regions]:
        return self._ours.regions(grid) if self._ours else super().regions(grid)

    @property
    def measure(self) -> Measure:
        return "probability" if self._has_proba else "vote"

    def _ask_to_predict(self, X: np.ndarray, support: bool) -> tuple[np.ndarray, np.ndarray | None]:
        if not len(X):
            return np.empty(0, int), None
        places, proba = self._copy.learner.ask(ModelRequest(self._copy.key, X, support=support))
        return self._order[places], proba

    def predict(self, X: np.ndarray) -> np.ndarray:
        return self.classes[self._ask_to_predict(X, False)[0]]

    def predict_with_support(self, X: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Predict by the model's own `predict`, even where its probabilities disagree."""
        places, proba = self._ask_to_predict(X, self._has_proba)
        support = np.zeros((len(X), len(self.classes)))
        if proba is None:
            support[np.arange(len(X)), places] = 1
        else:
            support[:, self._order] = proba
        return self.classes[places], support

    def scores(self, X: np.ndarray) -> np.ndarray:
        return self.predict_with_support(X)[1]

    def explain(self, point: np.ndarray, names: list[str], truth: int) -> Explanation:
        explanation = super().explain(point, names, truth)
        name = names[explanation.predicted]
        explanation = replace(explanation, story=f"Your model's predict gives {name}.")
        return explanation if self._has_proba else replace(explanation, verdict=name, tables=())

    def arrays(self) -> dict[str, np.ndarray]:
        raise LcguiError(external_model.UNSAVED)
