"""Scoring a fitted model on held-out rows, or on a test set."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from lcgui.core.base import clock, limits
from lcgui.core.base.errors import LcguiError
from lcgui.core.base.tasks import Task
from lcgui.core.base.words import spelling_key
from lcgui.core.data import scores
from lcgui.core.data.dataset import Dataset
from lcgui.core.data.scores import Baseline
from lcgui.core.learning.chunked import in_chunks
from lcgui.core.learning.fitted import Model

_LEAST_OF_ONE_CLASS = 10


@dataclass(frozen=True, eq=False)
class Evaluation:
    """A model's predictions for some samples, and their true classes. Codes index `class_names`."""

    actual: np.ndarray
    predicted: np.ndarray
    known: np.ndarray
    """The codes that the model can predict."""
    class_names: list[str]
    positive: int | None
    seconds: float
    """The time that prediction took."""
    design_effect: float = 1.0
    """How many samples count as one in an interval: see `Groups.design_effect`."""

    def __post_init__(self) -> None:
        """Check the arrays, since they may come from a damaged project."""
        classes = len(self.class_names)
        codes_fit = all(
            codes.ndim == 1 and codes.dtype.kind == "i" and ((codes >= 0) & (codes < classes)).all()
            for codes in (self.actual, self.predicted, self.known)
        )
        if not (
            codes_fit
            and classes <= 2 * limits.CLASSES
            and self.predicted.shape == self.actual.shape
            and (np.diff(self.known) > 0).all()
            and (self.positive is None or 0 <= self.positive < classes)
            and self.design_effect >= 1
        ):
            raise LcguiError("The scores are damaged: predictions and classes do not match.")

    @cached_property
    def confusion(self) -> np.ndarray:
        """The confusion matrix: a row for each true class, and a column for each predicted one."""
        return scores.confusion(self.actual, self.predicted, len(self.class_names))

    @cached_property
    def scores(self) -> dict[str, float]:
        """The scores of the positive class, or the macro averages if it has none.

        NaN is undefined.
        """
        return scores.from_confusion(self.confusion, self.positive)

    @cached_property
    def per_class(self) -> dict[str, np.ndarray]:
        """Precision, recall and F1, each (classes,)."""
        counts = self.confusion
        return scores.per_class(counts.diagonal(), counts.sum(0), counts.sum(1))

    @cached_property
    def shown_codes(self) -> np.ndarray:
        """The codes that occur or could be predicted. Tables have a row for each."""
        return np.union1d(self.known, np.flatnonzero(self.confusion.sum(1)))

    @cached_property
    def baseline(self) -> Baseline:
        return scores.baseline(self.confusion.sum(1), self.positive, self.class_names)

    @property
    def main_score(self) -> str:
        """The score by which these predictions are judged, unless the user names another."""
        return scores.main_score(self.confusion.sum(1)) if self.positive is None else "f1"

    @property
    def neglected(self) -> str | None:
        """A sentence on a class that the model knows, but hardly ever predicts."""
        known = np.isin(np.arange(len(self.class_names)), self.known)
        predicted, actual = self.confusion.sum(0), self.confusion.sum(1) * known
        warning = scores.neglected_class_warning(predicted, actual, self.class_names)
        return None if self.one_class_note else warning

    @property
    def one_class_note(self) -> str:
        """A sentence if the samples all have one class, as the latest rows may. Otherwise ""."""
        if len(self.actual) < _LEAST_OF_ONE_CLASS or np.ptp(self.actual) or len(self.known) < 2:
            return ""
        name = self.class_names[self.actual[0]]
        return f"All the scored samples are of the class {name}, so the scores are not reliable."

    @property
    def averaging(self) -> str:
        """A phrase that says which class the precision, recall and F1 are for."""
        if self.positive is None:
            return "mean over classes"
        return f"for the class {self.class_names[self.positive]}"

    @property
    def notes(self) -> list[str]:
        """A sentence for each class that the model never saw, and any `one_class_note`."""
        return [self.one_class_note] * bool(self.one_class_note) + [
            f"The class {self.class_names[code]} has no training samples, so its "
            f"{self.confusion[code].sum():,} here cannot be predicted correctly."
            for code in np.setdiff1d(self.shown_codes, self.known)
        ]


def evaluate(
    model: Model,
    data: Dataset,
    rows: np.ndarray | None = None,
    positive: int | None = None,
    watch: Callable[[np.ndarray], object] = lambda _: None,
) -> Task[Evaluation]:
    """Score a model on some rows of the data that it came from. `positive` is `Problem`'s.

    `watch` is called with each chunk's support, since the whole of it may not fit in memory.
    """

    def predict_chunk(X: np.ndarray) -> np.ndarray:
        predicted, support = model.predict_with_support(X)
        watch(support)
        return predicted

    start = clock.now()
    parts = yield from in_chunks(predict_chunk, data.X, rows, len(model.classes))
    seconds, rows = clock.now() - start, np.arange(data.samples) if rows is None else rows
    actual, predicted = data.codes[rows], np.concatenate([np.empty(0, np.int32), *parts])
    effect = data.groups.design_effect(rows, actual == predicted) if data.groups else 1.0
    return Evaluation(actual, predicted, model.classes, data.class_names, positive, seconds, effect)


def check_features(other: Dataset, features: int) -> None:
    """Refuse data that a model of that many features cannot read."""
    if other.features != features:
        raise LcguiError(
            f"{other.name or 'The test set'} has {other.features} features, "
            f"but the training data has {features}."
        )


def codes_of(labels: list, classes: list) -> list[int | None]:
    """Return each label's index among some classes, or None if it is not among them."""
    # By name as well, since one file's labels may all be numbers and the other's not.
    codes: dict[object, int] = {
        spelling_key(str(label)): code for code, label in enumerate(classes)
    }
    codes |= {str(label): code for code, label in enumerate(classes)}
    codes |= {label: code for code, label in enumerate(classes)}
    return [
        next(
            (codes[key] for key in (label, str(label), spelling_key(str(label))) if key in codes),
            None,
        )
        for label in labels
    ]


def matched(test: Dataset, data: Dataset) -> Dataset:
    """Recode a test set to the training data's codes. Classes that only it has come last."""
    check_features(test, data.features)
    classes, recoded = list(data.classes), []
    for label, code in zip(test.classes, codes_of(test.classes, data.classes), strict=True):
        recoded.append(len(classes) if code is None else code)
        if code is None:
            classes.append(label)
    if min(recoded, default=0) >= len(data.classes):
        raise LcguiError(
            f"{test.name or 'The test set'} shares no class with the training data: it has "
            f"{', '.join(test.class_names[:5])}, against {', '.join(data.class_names[:5])}."
        )
    return replace(test, codes=np.array(recoded, np.int32)[test.codes], classes=classes)
