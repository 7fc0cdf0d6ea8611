"""Permutation importance: how far the validation score falls when a column is shuffled."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from lcgui.core.base import clock
from lcgui.core.base.errors import LcguiError
from lcgui.core.base.pacing import scale_progress, slices
from lcgui.core.base.tasks import SLICE_SECONDS, Progress, Task
from lcgui.core.base.words import counted
from lcgui.core.data import columns, scores
from lcgui.core.data.dataset import Dataset
from lcgui.core.data.problem import Problem
from lcgui.core.learning import chunked
from lcgui.core.learning.fitted import Additive, Model

REPEATS, MOST_ROWS, MOST_COLUMNS = 5, 20_000, 5000
_MOST_NAMED, _BLOCK_VALUES = 4, 4_000_000
_LARGEST_SUM = 1e9
"""Taking a part out of a larger score would leave too few digits of the rest."""


@dataclass(frozen=True)
class Fall:
    """How far the score falls when some columns are shuffled together, over the repeats."""

    names: tuple[str, ...]
    mean: float
    std: float

    @property
    def name(self) -> str:
        if len(self.names) > _MOST_NAMED:
            return f"{self.names[0]} + {len(self.names) - 1:,} more"
        return " + ".join(self.names)

    @property
    def text(self) -> str:
        return f"{round(self.mean, 3) + 0:.3f} ± {self.std:.3f}".replace("-", "−")


@dataclass(frozen=True)
class Importance:
    score: str
    averaging: str
    """Which class the score is for. Empty for accuracy."""
    unshuffled: float
    samples: int
    columns: tuple[Fall, ...]
    """Each column on its own, the most important first."""
    together: tuple[Fall, ...] = ()
    """Each group of near copies. One alone may seem useless, since the others stand in for it."""

    def __post_init__(self) -> None:
        if self.score not in scores.SCORES or not self.columns:
            raise LcguiError("The importance is damaged: it has no score, or no columns.")

    @property
    def ranked(self) -> list[Fall]:
        """The columns and the groups of near copies, the most important first."""
        return sorted((*self.columns, *self.together), key=lambda fall: -fall.mean)

    @property
    def heading(self) -> str:
        return f"fall in validation {scores.TITLES[self.score]}"

    @property
    def sentence(self) -> str:
        """Say what the figures are."""
        score = " ".join(filter(None, (scores.TITLES[self.score], self.averaging)))
        text = (
            f"On {counted(self.samples, 'validation sample')}, {score} is "
            f"{scores.shown(self.unshuffled)}. Each column was shuffled {REPEATS} times. "
            "The figures are the mean fall ± one standard deviation."
        )
        if self.together:
            text += " Columns joined by + are near copies, and were also shuffled together."
        if all(fall.mean <= fall.std for fall in self.ranked):
            text += " No column clearly helps this model."
        return text

    def table(self) -> tuple[list[str], list[list[Any]]]:
        header = ["column", self.heading, "standard deviation"]
        return header, [[fall.name, fall.mean, fall.std] for fall in self.ranked]


def applies(data: Dataset) -> bool:
    """Whether the data has columns, and few enough to shuffle each."""
    return data.images is None and columns.count(data) <= MOST_COLUMNS


def cost_in_runs(data: Dataset) -> float:
    """Estimate the work: one run, and a twentieth of a run for each column and repeat."""
    return 1 + columns.count(data) * REPEATS / 20


def check(problem: Problem) -> None:
    if not applies(problem.data):
        raise LcguiError(f"Importance is for tables with at most {MOST_COLUMNS:,} columns.")
    if len(problem.validation) < 2:
        raise LcguiError("Importance is measured on validation samples. Keep some for validation.")


@dataclass(frozen=True, eq=False)
class _Shuffler:
    """Predicts some rows again, after some of their features are put in other orders."""

    model: Model
    X: np.ndarray
    unshuffled: np.ndarray
    is_quick: bool
    """Whether all repeats can be predicted in one call, with no progress in between."""

    def predictions(self, features: np.ndarray, orders: list[np.ndarray]) -> Task[list[np.ndarray]]:
        model, original = self.model, self.X[:, features]
        predictions = np.tile(self.unshuffled, (len(orders), 1))
        # A row whose values are the same after shuffling keeps its prediction.
        repeats, rows = np.nonzero([(original[order] != original).any(1) for order in orders])
        sources = np.array(orders)[repeats, rows]
        for part in slices(len(rows), _BLOCK_VALUES // self.X.shape[1]):
            yield Progress(0, 0)
            X, changed = self.X.take(rows[part], 0), (repeats[part], rows[part])
            X[:, features] = original[sources[part]]
            quick = self.is_quick
            predictions[changed] = (
                model.predict(X) if quick else (yield from chunked.predict(model, X))
            )
        return list(predictions)


@dataclass(frozen=True, eq=False)
class _AdditiveShuffler:
    """Does the same for a model in whose scores only those features' parts change."""

    model: Additive
    X: np.ndarray
    scores: np.ndarray

    def predictions(self, features: np.ndarray, orders: list[np.ndarray]) -> Task[list[np.ndarray]]:
        yield Progress(0, 0)
        parts = self.model.partial_scores(self.X, features)
        return [self.model.decide(self.scores + (parts[order] - parts)) for order in orders]


def importance(model: Model, problem: Problem, seed: int = 0) -> Task[Importance]:
    """Shuffle each column of the validation rows, and each group of near copies."""
    check(problem)
    data, rows = problem.data, columns.some_rows(problem.validation, MOST_ROWS)
    spans = {column.name: span for column, span in columns.columns_of(data).items()}
    copies = yield from columns.correlated(data, columns.NEAR_COPY)
    groups = [(name,) for name in spans] + [group.names for group in copies]
    X, actual, score = data.X[rows], data.codes[rows], scores.main_score(data.counts)

    def scores_of(predictions: list[np.ndarray]) -> np.ndarray:
        counts = np.array([scores.confusion(actual, x, len(data.classes)) for x in predictions])
        sums = counts.diagonal(0, 1, 2), counts.sum(1), counts.sum(2)
        return np.nan_to_num(scores.from_counts(*sums, problem.positive)[score])

    start, unshuffled = clock.now(), (yield from chunked.predict(model, X))
    shuffler: _Shuffler | _AdditiveShuffler
    shuffler = _Shuffler(model, X, unshuffled, clock.now() - start < SLICE_SECONDS)
    if isinstance(model, Additive) and model.preprocessor.straight:
        totals = model.scores(X)
        if np.abs(totals).max() < _LARGEST_SUM:
            shuffler = _AdditiveShuffler(model, X, totals)
    (before,), random, falls = scores_of([unshuffled]), np.random.default_rng(seed), []
    orders = [random.permutation(len(rows)) for _ in range(REPEATS)]
    for done, names in enumerate(groups):
        predicting = shuffler.predictions(np.r_[tuple(spans[name] for name in names)], orders)
        after = yield from scale_progress(
            predicting, done, done, len(groups), "Shuffling the columns"
        )
        fall = before - scores_of(after)
        falls.append(Fall(names, float(fall.mean()), float(fall.std())))
    falls.sort(key=lambda fall: -fall.mean)
    positive = problem.positive
    whose = "(mean over classes)" if positive is None else f"for “{data.class_names[positive]}”"
    return Importance(
        score,
        whose * (score != "accuracy"),
        float(before),
        len(rows),
        tuple(fall for fall in falls if len(fall.names) == 1),
        tuple(fall for fall in falls if len(fall.names) > 1),
    )
