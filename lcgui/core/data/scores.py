"""Accuracy, precision, recall and F1, from counts; AUC and average precision, from a ranking."""

from dataclasses import dataclass

import numpy as np

SCORES = ("accuracy", "precision", "recall", "f1")
RANKING = ("auc", "ap")
"""These need each sample's support, and not only its predicted class."""
ALL = (*SCORES, *RANKING)
TITLES = {"loss": "loss", "accuracy": "accuracy", "precision": "precision", "recall": "recall"}
TITLES |= {"f1": "F1", "auc": "AUC", "ap": "average precision"}

FoldScores = tuple[dict[str, float | None], ...]
"""Each fold's scores. One that is undefined is NaN or, once it has been saved, None."""


def confusion(actual: np.ndarray, predicted: np.ndarray, classes: int) -> np.ndarray:
    """(classes, classes) counts: a row for each true class, a column for each predicted one."""
    cells = actual.astype(np.int64) * classes + predicted
    return np.bincount(cells, minlength=classes * classes).reshape(classes, classes)


def _ratio(top: np.ndarray, bottom: np.ndarray) -> np.ndarray:
    top, bottom = np.broadcast_arrays(top, bottom)
    return np.divide(top, bottom, out=np.full(top.shape, np.nan), where=bottom > 0)


def per_class(hits: np.ndarray, called: np.ndarray, actual: np.ndarray) -> dict[str, np.ndarray]:
    """Each class's scores, NaN where undefined.

    The arguments count, for each class on the last axis, the samples rightly given it, all those
    given it, and those truly in it. Leading axes, such as iterations, broadcast.
    """
    return {
        "precision": _ratio(hits, called),
        "recall": _ratio(hits, actual),
        "f1": _ratio(2 * hits, called + actual),
    }


def from_counts(
    hits: np.ndarray, called: np.ndarray, actual: np.ndarray, positive: int | None
) -> dict[str, np.ndarray]:
    """The four `SCORES`: the positive class's, or with None the macro averages.

    As in scikit-learn, a macro average runs over the classes that occur or are predicted, and
    counts an undefined score as 0.
    """
    result = {"accuracy": _ratio(hits.sum(-1), actual.sum(-1))}
    involved = (called + actual > 0).sum(-1)
    for name, values in per_class(hits, called, actual).items():
        if positive is None:
            result[name] = _ratio(np.nansum(values, -1), involved)
        else:
            result[name] = values[..., positive]
    return result


def from_confusion(counts: np.ndarray, positive: int | None) -> dict[str, float]:
    """The four `SCORES` of one confusion matrix."""
    scores = from_counts(counts.diagonal(), counts.sum(0), counts.sum(1), positive)
    return {name: float(value) for name, value in scores.items()}


def of_folds(folds: FoldScores, score: str) -> np.ndarray:
    """One for each fold. Where only some are undefined, they count as 0.

    A fold that lacks a class says nothing of a ranking, so there the others' mean stands in.
    """
    values = np.array([fold.get(score) for fold in folds], float)
    if np.isnan(values).all():
        return values
    return np.nan_to_num(values, nan=np.nanmean(values) if score in RANKING else 0)


def main_score(positive: int | None) -> str:
    """The score by which models are judged, unless the user names another."""
    return "accuracy" if positive is None else "f1"


def shown(value: float) -> str:
    """A score as people read it."""
    return "undefined" if np.isnan(value) else f"{value:.3f}"


@dataclass(frozen=True)
class Baseline:
    """What always answering the largest class scores. A model is worth only what it adds."""

    majority: str
    scores: dict[str, float | None]

    def text(self, score: str) -> str:
        """Such as "always “good”: accuracy 0.960, F1 0.000"."""
        values = {name: self.scores.get(name) for name in ("accuracy", score)}
        figures = (f"{TITLES[x]} {shown(np.nan if y is None else y)}" for x, y in values.items())
        return f"always “{self.majority}”: {', '.join(figures)}"


def baseline(actual: np.ndarray, majority: int, positive: int | None, names: list[str]) -> Baseline:
    """`actual` counts each class's samples, among those that are scored."""
    only = np.arange(len(actual)) == majority
    scores = from_counts(actual * only, actual.sum() * only, actual, positive)
    return Baseline(names[majority], {name: float(value) for name, value in scores.items()})


def neglect(called: np.ndarray, actual: np.ndarray, names: list[str]) -> str | None:
    """A sentence on the largest class that is predicted for a tenth of its number, or less."""
    hardly = (actual >= 3) & (10 * called <= actual)
    if not hardly.any():
        return None
    code = int((actual * hardly).argmax())
    if not called[code]:
        return f"The model never predicts the class “{names[code]}”."
    return (
        f"The model hardly ever predicts the class “{names[code]}”: for {called[code]:,} samples, "
        f"where {actual[code]:,} belong to it."
    )
