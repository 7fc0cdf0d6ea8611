"""Accuracy, precision, recall and F1, from counts; AUC and average precision, from a ranking."""

from dataclasses import dataclass

import numpy as np

from lcgui.core.base.words import counted, shortened

SCORES = ("accuracy", "precision", "recall", "f1")
RANKING = ("auc", "ap")
"""The scores that need the model's score for each sample, and not only its predicted class."""
ALL = (*SCORES, *RANKING)
TITLES = {"loss": "loss", "accuracy": "accuracy", "precision": "precision", "recall": "recall"}
TITLES |= {"f1": "F1", "auc": "AUC", "ap": "average precision"}

FoldScores = tuple[dict[str, float | None], ...]
"""Each fold's scores. An undefined score is NaN, or None after it has been saved."""


def confusion(actual: np.ndarray, predicted: np.ndarray, classes: int) -> np.ndarray:
    """Return the confusion matrix: a row for each true class, a column for each predicted one."""
    cells = actual.astype(np.int64) * classes + predicted
    return np.bincount(cells, minlength=classes * classes).reshape(classes, classes)


def _ratio(top: np.ndarray, bottom: np.ndarray) -> np.ndarray:
    top, bottom = np.broadcast_arrays(top, bottom)
    return np.divide(top, bottom, out=np.full(top.shape, np.nan), where=bottom > 0)


def per_class(
    correct: np.ndarray, predicted: np.ndarray, actual: np.ndarray
) -> dict[str, np.ndarray]:
    """Return each class's precision, recall and F1, with NaN where they are undefined.

    The arguments count, for each class on the last axis, the samples correctly predicted as it, all
    those predicted as it, and those truly in it. Leading axes, such as iterations, broadcast.
    """
    return {
        "precision": _ratio(correct, predicted),
        "recall": _ratio(correct, actual),
        "f1": _ratio(2 * correct, predicted + actual),
    }


def from_counts(
    correct: np.ndarray, predicted: np.ndarray, actual: np.ndarray, positive: int | None
) -> dict[str, np.ndarray]:
    """Return the four `SCORES`, of the positive class or, if that is None, as macro averages.

    As in scikit-learn, a macro average runs over the classes that occur or are predicted, and
    counts an undefined score as 0.
    """
    result = {"accuracy": _ratio(correct.sum(-1), actual.sum(-1))}
    involved = (predicted + actual > 0).sum(-1)
    for name, values in per_class(correct, predicted, actual).items():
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
    """Return one score for each fold.

    If only some are undefined, they count as 0. For a ranking score they take the mean of the
    others, since a fold that lacks a class says nothing about the ranking.
    """
    values = np.array([fold.get(score) for fold in folds], float)
    if np.isnan(values).all():
        return values
    return np.nan_to_num(values, nan=np.nanmean(values) if score in RANKING else 0)


def main_score(counts: np.ndarray) -> str:
    """The score by which models are judged, unless the user names another.

    `counts` has each class's number of samples. Accuracy would hide the rare classes where one has
    over two thirds of them.
    """
    classes = np.count_nonzero(counts)
    uneven = classes > 2 and 3 * counts.max() > 2 * counts.sum()
    return "f1" if classes == 2 or uneven else "accuracy"


def shown(value: float) -> str:
    """Format a score for display."""
    return "undefined" if np.isnan(value) else f"{value:.3f}"


@dataclass(frozen=True)
class Baseline:
    """Each score of the constant answer that is best for it. A useful model must beat these."""

    majority: str
    scores: dict[str, float | None]
    positive: str = ""
    """The positive class, if any. Always answering it is best for precision, recall and F1."""

    def answer(self, score: str) -> str:
        """Return the class that the baseline always answers for a score."""
        return (
            self.positive
            if self.positive and score in ("precision", "recall", "f1")
            else self.majority
        )

    def figure(self, score: str) -> str:
        value = self.scores.get(score)
        return shown(np.nan if value is None else value)

    def text(self, score: str) -> str:
        """Describe it, as in "always predicting “good” gives accuracy 0.960"."""
        figures: dict[str, list[str]] = {}
        for name in dict.fromkeys(("accuracy", score)):
            figures.setdefault(self.answer(name), []).append(f"{TITLES[name]} {self.figure(name)}")
        return "; ".join(
            f"always predicting “{name}” gives {' and '.join(x)}" for name, x in figures.items()
        )


def baseline(
    actual: np.ndarray, positive: int | None, names: list[str], majority: int | None = None
) -> Baseline:
    """Score the best constant answers. `actual` counts each class's scored samples.

    Give `majority` if these samples are only a part of those that are scored.
    """

    def of_always(code: int) -> dict[str, np.ndarray]:
        only = np.arange(len(actual)) == code
        return from_counts(actual * only, actual.sum() * only, actual, positive)

    majority = int(actual.argmax()) if majority is None else majority
    best = of_always(majority)
    if positive is not None:
        best = of_always(positive) | {"accuracy": best["accuracy"]}
    values: dict[str, float | None] = {name: float(value) for name, value in best.items()}
    ranked = actual[actual > 0] if positive is None else actual[[positive]]
    defined = 0 < ranked.max(initial=0) < actual.sum()
    values["auc"] = 0.5 if defined else np.nan
    values["ap"] = float(ranked.mean() / actual.sum()) if defined else np.nan
    return Baseline(names[majority], values, "" if positive is None else names[positive])


def neglected_class_warning(
    predicted: np.ndarray, actual: np.ndarray, names: list[str]
) -> str | None:
    """Return a warning if the model never or hardly ever predicts some class, or else None.

    It names the largest class that is predicted for a tenth of its number of samples, or fewer.
    """
    neglected = (actual >= 3) & (10 * predicted <= actual)
    if not neglected.any():
        return None
    code = int((actual * neglected).argmax())
    name = shortened(names[code])
    if not predicted[code]:
        others = int((neglected & (predicted == 0)).sum()) - 1
        more = f", nor {counted(others, 'other class', 'other classes')}" * bool(others)
        return f"The model never predicts the class “{name}”{more}."
    return (
        f"The model rarely predicts the class “{name}”. "
        f"It has {actual[code]:,} samples, but is predicted for only {predicted[code]:,}."
    )
