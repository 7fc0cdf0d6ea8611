"""Fitting naive Bayes: choosing each feature's kind of likelihood, and copying the results."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from lcgui.core.base import limits
from lcgui.core.base.pacing import without_progress
from lcgui.core.base.tasks import Task
from lcgui.core.data.dataset import Dataset
from lcgui.core.data.problem import Problem
from lcgui.core.features.preprocess import Preprocessor, learn
from lcgui.core.learning import library
from lcgui.core.learning.settings import Settings
from lcgui.core.models.naive_bayes.model import COUNT, MEASURED, BayesModel

LARGEST_CATEGORY = 10
"""A feature is a category if it has only whole numbers from 0 to this."""
LEAST_COUNTS = 20
"""The fewest features that are counts of one kind of thing, such as words."""


def gaussian(settings: Settings, classes: int) -> Any:
    from sklearn.naive_bayes import GaussianNB

    priors = [1 / classes] * classes if settings.balance else None
    return GaussianNB(priors=priors, var_smoothing=settings.smoothing or 1e-9)


def _terms(data: Dataset, rows: np.ndarray) -> np.ndarray:
    """Choose the model's terms from the training rows.

    Return (terms, 3) each one's feature; its value, `MEASURED` or `COUNT`; and its group. The
    likelihoods of a group's categories add up to 1, and so do the rates of all the counts.
    """
    kinds = np.full(data.features, MEASURED)
    every, largest, groups = (
        np.arange(data.features),
        np.zeros(data.features),
        np.arange(data.features),
    )
    one_hot = np.zeros(data.features, bool)
    if data.features > 2 and data.images is None:
        whole, zeros = np.ones(data.features, bool), np.zeros(data.features)
        for part in np.array_split(rows, len(rows) * data.features // 2**20 + 1):
            X = np.nan_to_num(data.X[part])
            whole &= ((X >= 0) & (np.floor(X) == X)).all(0)
            largest, zeros = np.maximum(largest, X.max(0, initial=0)), zeros + (X == 0).sum(0)
        for column, span in zip(data.layout.columns, data.layout.spans, strict=True):
            one_hot[span], groups[span] = column.categories is not None, span.start
        whole &= ~one_hot
        sparse = whole.sum() >= LEAST_COUNTS and zeros[whole].mean() > len(rows) / 3
        if sparse and largest[whole].max() > 1:
            kinds[whole], groups[whole] = COUNT, every[whole][0]
        else:
            kinds[whole & (largest <= LARGEST_CATEGORY)] = 0
        kinds[one_hot] = 1
    repeats = np.where(kinds == 0, largest.clip(1, LARGEST_CATEGORY) + 1, 1).astype(int)
    features = every.repeat(repeats)
    further = np.arange(len(features)) - features.searchsorted(features)
    return np.column_stack([features, kinds[features] + further, groups[features]])


def fitting(problem: Problem, settings: Settings, seconds: float) -> Task[BayesModel]:
    data, count = problem.data, len(problem.classes)
    filling = yield from without_progress(learn(data.X, problem.train, standardize=False))
    terms = _terms(data, problem.train)
    what = f"Naive Bayes on {len(terms):,} terms and {count:,} classes"
    limits.check_memory(what, 40 * len(terms) * count, "Use fewer classes or features.")
    zeros, priors = np.zeros((count, len(terms))), np.zeros(count)
    empty = BayesModel(terms[:, 0], terms[:, 1], zeros, zeros, priors, filling, problem.classes)
    limits.check_memory(
        what, 2 * data.X.itemsize * len(problem.train) * data.features, "Use fewer."
    )
    arguments = (
        empty,
        data.X[problem.train],
        problem.classes.searchsorted(data.codes[problem.train]),
    )
    model = yield from library.whole(_fit, (*arguments, terms[:, 2], settings), seconds)
    return replace(model, feature_names=data.feature_names)


def _fit(
    model: BayesModel, X: np.ndarray, y: np.ndarray, groups: np.ndarray, settings: Settings
) -> Iterator[BayesModel]:
    from sklearn.naive_bayes import MultinomialNB

    count, measured = len(model.classes), model.kinds == MEASURED
    centres, variances = model.centres.copy(), np.ones(model.centres.shape)
    if measured.any():
        fitted = gaussian(settings, count).fit(model.values(X, measured), y)
        centres[:, measured], variances[:, measured] = fitted.theta_, fitted.var_
        variances[variances < 1e-300] = 1  # every feature is constant
    if not measured.all():
        counter = MultinomialNB()
        for rows in np.array_split(np.arange(len(X)), len(X) * len(groups) // 2**22 + 1):
            counter.partial_fit(model.values(X[rows], ~measured), y[rows], np.arange(count))
        counts = counter.feature_count_ + (settings.smoothing or 1)
        totals = np.array([np.bincount(groups[~measured], row) for row in counts])
        centres[:, ~measured] = np.log(counts / totals[:, groups[~measured]])
    priors = np.full(count, 1 / count) if settings.balance else np.bincount(y) / len(y)
    yield replace(model, centres=centres, variances=variances, priors=priors)


def copy_of(estimator: Any) -> BayesModel | None:
    from sklearn.naive_bayes import GaussianNB

    if type(estimator) is not GaussianNB or not (
        estimator.var_.min() > 0 < estimator.class_prior_.min()
    ):
        return None
    count, features = estimator.theta_.shape
    return BayesModel(
        np.arange(features), np.full(features, MEASURED), estimator.theta_.astype(float),
        estimator.var_.astype(float), estimator.class_prior_.astype(float),
        Preprocessor.plain(features), np.arange(count, dtype=np.int32),
    )  # fmt: skip
