"""Fitting scikit-learn's `SVC`, and copying it."""

from collections.abc import Iterator
from copy import copy
from dataclasses import replace
from typing import Any

import numpy as np

from lcgui.core.base import limits
from lcgui.core.base.pacing import without_progress
from lcgui.core.base.tasks import Task
from lcgui.core.data.problem import Problem
from lcgui.core.features.preprocess import Preprocessor, learn
from lcgui.core.learning import library
from lcgui.core.learning.library_declaration import LibraryLearner
from lcgui.core.learning.settings import Settings
from lcgui.core.models.rbf_svm.model import KernelModel, kernel


def precomputes(samples: int, features: int) -> bool:
    """Whether to compute the kernel by one matrix product, which is quicker on wide data."""
    return features > 30 and samples <= 8000


def fitting(kind: LibraryLearner, problem: Problem, settings: Settings) -> Task[KernelModel]:
    seconds, classes = kind.check_time(problem, settings), len(problem.classes)
    what = f"An SVM for each pair of {classes:,} classes"
    limits.check_memory(what, 32 * classes * (len(problem.train) + classes), "Use fewer classes.")
    scaling = yield from without_progress(learn(problem.data.X, problem.train))
    # The features are always centred. That changes no distance, and keeps small differences.
    spread = 0.0
    if not settings.standardize:
        scaling, spread = replace(scaling, scale=np.ones(scaling.terms)), float(scaling.mean.var())
    X, y = yield from without_progress(library.samples(problem, scaling))
    variance = float(np.vdot(X, X)) / X.size + spread
    gamma = settings.gamma or float(f"{1 / (X.shape[1] * variance or 1):.12g}")
    arguments = kind, X, y, replace(settings, gamma=min(gamma, 1e300))
    # Classes that overlap take longer than the estimate, and so does a large C.
    model = yield from library.whole(_fit, arguments, seconds * max(settings.c / 30, 2))
    assert model.rows is not None
    return replace(
        model, preprocessor=scaling, classes=problem.classes, rows=problem.train[model.rows]
    )


def _fit(
    kind: LibraryLearner, X: np.ndarray, y: np.ndarray, settings: Settings
) -> Iterator[KernelModel]:
    machine = kind.library_model(settings)
    if precomputes(*X.shape):
        machine.set_params(kernel="precomputed").fit(kernel(X, X, settings.gamma), y)
    else:
        machine.fit(X, y)
    yield _copy(machine, X[machine.support_], settings.gamma, Preprocessor.plain(X.shape[1]))


def _copy(machine: Any, vectors: np.ndarray, gamma: float, scaling: Preprocessor) -> KernelModel:
    count = len(machine.classes_)
    sign = -1.0 if count == 2 else 1.0  # for two classes, scikit-learn's score is the later one's
    return KernelModel(
        vectors, np.cumsum([0, *machine.n_support_]), sign * machine.dual_coef_,
        sign * machine.intercept_, gamma, scaling, np.arange(count, dtype=np.int32),
        machine.support_, machine.break_ties,
    )  # fmt: skip


def copy_of(estimator: Any) -> KernelModel | None:
    """Copy an `SVC` with the RBF kernel, which may come after a `StandardScaler` in a pipeline."""
    from sklearn.pipeline import Pipeline
    from sklearn.preprocessing import StandardScaler
    from sklearn.svm import SVC

    *before, machine = estimator if type(estimator) is Pipeline else [estimator]
    scaled = [type(step) for step in before] == [StandardScaler]
    if type(machine) is not SVC or machine.kernel != "rbf" or (before and not scaled):
        return None
    vectors, features = machine.support_vectors_, machine.n_features_in_
    if not isinstance(vectors, np.ndarray):
        return None
    mean = before[0].mean_ if scaled and before[0].with_mean else np.zeros(features)
    scale = before[0].scale_ if scaled and before[0].with_std else np.ones(features)
    model = _copy(machine, vectors, 1.0, Preprocessor.plain(features))
    if (gamma := _gamma_of(machine, model)) is None:
        return None
    return replace(model, gamma=gamma, preprocessor=Preprocessor(mean, mean, scale), rows=None)


def _gamma_of(machine: Any, model: KernelModel) -> float | None:
    """Find a fitted `SVC`'s gamma. For "scale" it is not public, so solve for it from scores."""
    from scipy.optimize import least_squares

    if machine.gamma != "scale":
        return 1 / machine.n_features_in_ if machine.gamma == "auto" else float(machine.gamma)
    points = model.vectors[:: max(len(model.vectors) // 8, 1)] + 0.3 * model.vectors.std(0)
    pairwise = copy(machine).set_params(decision_function_shape="ovo")
    by_pairs = pairwise.decision_function(library.input_for(machine, points))
    expected = -by_pairs if by_pairs.ndim == 1 else by_pairs[:, 0]

    def errors(power: np.ndarray) -> np.ndarray:
        return replace(model, gamma=np.exp(power[0])).pair_scores(points, 0, 1) - expected

    guess = -np.log(machine.n_features_in_ * model.vectors.var() or 1)
    found = least_squares(errors, [guess], xtol=1e-15, ftol=None, gtol=None)
    return float(np.exp(found.x[0])) if np.abs(found.fun).max() < 1e-9 * machine.C else None
