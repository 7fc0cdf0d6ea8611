"""Fitting copies of the user's model and predicting with them, in the user's own process."""

import copy
import traceback
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np

from lcgui.core.base.errors import LcguiError
from lcgui.core.learning import registry
from lcgui.core.learning.external_model import ExternalModelError
from lcgui.core.learning.fitted import Model


@dataclass(frozen=True)
class ModelInfo:
    """The description of the user's model that the window gets."""

    kind: str
    """The name of its class, for a tooltip."""
    labels: tuple
    """The labels that it came with, if any."""
    k: int | None
    """Its number of neighbours, if it says that it has one."""


@dataclass(frozen=True, eq=False)
class ModelRequest:
    """A request to fit a copy under `key` if there is a `y`, or else to predict with that copy."""

    key: int
    X: np.ndarray
    y: np.ndarray | None = None
    support: bool = False
    unused: tuple[int, ...] = ()
    """The keys of copies that are no longer needed."""


class ModelServer:
    """Holds the user's model, and answers the window's requests."""

    def __init__(
        self, model: Any, labels: Sequence, columns: Sequence, report: Callable[[str], object]
    ) -> None:
        """Check the model and keep it.

        `columns` are a DataFrame's, if it came with one. `report` gets each traceback, once.
        """
        if isinstance(model, type):
            name = model.__name__
            raise LcguiError(f"The model must be an object, such as {name}(), not its class.")
        for method in ("fit", "predict"):
            if not callable(getattr(model, method, None)):
                raise LcguiError(f"The model, a {type(model).__name__}, has no {method} method.")
        last = model.steps[-1][1] if hasattr(model, "named_steps") else model
        k = getattr(last, "n_neighbors", getattr(last, "k", None))
        k = int(k) if isinstance(k, int | np.integer) and k > 0 else None
        self.card = ModelInfo(type(model).__name__, tuple(labels), k)
        self._columns = list(columns) if hasattr(model, "get_params") else []
        self._model, self._report = model, report
        self._fitted: dict[int, tuple[Any, list]] = {}
        self._reported: set[object] = set()

    def answer(self, request: ModelRequest) -> Any:
        """Carry out a request. An error in the model is returned, not raised."""
        for key in request.unused:
            self._fitted.pop(key, None)
        X: Any = request.X.astype(np.float64)  # differences of pixels would wrap round
        if X.shape[1] == len(self._columns):  # scikit-learn's models may pick columns by name
            import pandas as pd

            X = pd.DataFrame(X, columns=self._columns)
        try:
            if request.y is not None:
                return self._fit(request.key, X, request.y)
            return self._predict(*self._fitted[request.key], X, request.support)
        except ExternalModelError as error:
            return error

    def _fit(self, key: int, X: np.ndarray, y: np.ndarray) -> tuple[bool, Model | None]:
        """Fit a copy. Return whether it has probabilities, and `classes_` to order them.

        On two features, also return one of our models that equals it, if there is one.
        """
        labels = np.unique(y).tolist()
        model = self._call("deepcopy", lambda: copy.deepcopy(self._model))
        self._call("fit", lambda: model.fit(X, y))
        self._fitted[key] = model, labels

        def has_probabilities() -> bool:
            ordered = np.array_equal(getattr(model, "classes_", ()), labels)
            return ordered and hasattr(model, "predict_proba")

        ours = None
        if X.shape[1] == 2 and type(model).__module__.startswith("sklearn."):
            with suppress(LcguiError):
                ours = registry.copy_of(model)
        return self._call("classes_", has_probabilities), ours

    def _predict(
        self, model: Any, labels: list, X: np.ndarray, support: bool
    ) -> tuple[np.ndarray, np.ndarray | None]:
        """Return each prediction's index among the sorted labels, and any wanted probabilities."""
        predicted = self._call("predict", lambda: np.asarray(model.predict(X.copy())))
        if predicted.shape not in ((len(X),), (len(X), 1)):
            gave = f"the shape {predicted.shape}" if predicted.ndim else repr(predicted.item())[:40]
            raise ExternalModelError(
                f"Your model's predict must give a label for each row, not {gave}."
            )
        predicted, places = predicted.ravel(), np.full(len(X), -1, np.int16)
        for place, label in enumerate(labels):
            places[predicted == label] = place
        if (places < 0).any():
            unknown = repr(predicted[places < 0][:1].tolist()[0])[:40]
            raise ExternalModelError(
                f"Your model's predict gave {unknown}, but it was fitted on the labels "
                f"{', '.join(map(repr, labels[:5]))}{', ...' * (len(labels) > 5)}."
            )
        if not support:
            return places, None
        proba = self._call("predict_proba", lambda: np.array(model.predict_proba(X), np.float64))
        if proba.shape != (len(X), len(labels)) or not np.isfinite(proba).all():
            raise ExternalModelError(
                "Your model's predict_proba must give a number for each class."
            )
        return places, proba

    def _call(self, what: str, call: Callable[[], Any]) -> Any:
        try:
            return call()
        except (Exception, SystemExit) as error:
            ours = sum(x.filename == __file__ for x in traceback.extract_tb(error.__traceback__))
            trace = traceback.TracebackException.from_exception(error)
            del trace.stack[:ours]
            place = what, type(error), tuple((x.filename, x.lineno) for x in trace.stack)
            if place not in self._reported:
                self._reported.add(place)
                self._report("".join(trace.format()))
            first_line = str(error).strip().partition("\n")[0][:200]
            detail = f": {first_line}" if first_line else ""
            raise ExternalModelError(
                f"Your model's {what} raised {type(error).__name__}{detail}"
            ) from None
