"""Fitting naive Bayes with scikit-learn, and copying the results."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from lcgui.core.base import limits
from lcgui.core.base.pacing import without_progress
from lcgui.core.base.tasks import Task
from lcgui.core.data.problem import Problem
from lcgui.core.features.preprocess import Preprocessor, learn
from lcgui.core.learning import library
from lcgui.core.learning.settings import Settings
from lcgui.core.models.naive_bayes.model import MEASURED, BayesModel
from lcgui.core.models.naive_bayes.terms import terms_of


def gaussian(settings: Settings, classes: int) -> Any:
    from sklearn.naive_bayes import GaussianNB

    priors = [1 / classes] * classes if settings.balance else None
    return GaussianNB(priors=priors, var_smoothing=settings.smoothing or 1e-9)


def fitting(problem: Problem, settings: Settings, seconds: float) -> Task[BayesModel]:
    data, rows, count = problem.data, problem.train, len(problem.classes)
    need = data.features * (2 * data.X.itemsize * len(rows) + 40 * count)
    what = f"Naive Bayes on {len(rows):,} samples of {data.features:,} features"
    limits.check_memory(what, need, "Use fewer.")
    filling = yield from without_progress(learn(data.X, rows, standardize=False))
    X, y = data.X[rows], problem.classes.searchsorted(data.codes[rows])
    all_measured = data.features <= 2 or data.images is not None
    features, kinds, groups = terms_of(X, all_measured, data.layout.word_features.tolist()).T
    zeros, priors = np.zeros((count, len(kinds))), np.zeros(count)
    empty = BayesModel(features, kinds, zeros, zeros, priors, filling, problem.classes)
    model = yield from library.whole(_fit, (empty, X, y, groups, settings), seconds)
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
