"""The leaderboard's models, beside a grid search for each, and the time until its first rows."""

import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any

import numpy as np
import psutil

from benchmarks.bench_compare import synthetic
from benchmarks.bench_library_models import MODELS
from benchmarks.harness import Row, pedestrians, public_data, race
from lcgui.core import formats
from lcgui.core.base.tasks import finish
from lcgui.core.comparing import folds
from lcgui.core.comparing.leaderboard import tuning
from lcgui.core.data.dataset import Dataset
from lcgui.core.data.problem import Problem
from lcgui.core.learning import registry
from lcgui.core.models.naive_bayes.training import gaussian

FOLDS = 5


def splits(data: Dataset) -> folds.Folds:
    return finish(folds.cross_validation(Problem.whole(data), FOLDS))


def searches(data: Dataset) -> Iterator[tuple[Any, dict[str, Any]]]:
    """Yield the most similar estimator to each model, with the same grid.

    C is 1 / (lambda * samples).
    """
    from sklearn.ensemble import AdaBoostClassifier
    from sklearn.linear_model import LogisticRegression
    from sklearn.neighbors import KNeighborsClassifier
    from sklearn.neural_network import MLPClassifier
    from sklearn.pipeline import Pipeline
    from sklearn.preprocessing import StandardScaler
    from sklearn.svm import LinearSVC

    def scaled(model: Any) -> Pipeline:
        return Pipeline([("scale", StandardScaler()), ("m", model)])

    def strengths(model: str, samples: float) -> list[float]:
        return [1 / (lam * samples) for lam in grids[model]["lam"]]

    grids = {name: kind.grid(data) for name, kind in registry.learners().items()}
    balance = {"m__class_weight": [None, "balanced"]} if "balance" in grids["svm"] else {}
    train = data.samples * (1 - 1 / FOLDS)
    yield KNeighborsClassifier(), {"n_neighbors": grids["knn"]["k"], "p": (2, 1)}
    # With two classes, softmax is logistic regression under half of the penalty.
    for model, samples in (("logistic", train), ("softmax", train / 2)):
        yield (
            scaled(LogisticRegression(max_iter=800)),
            {"m__C": strengths(model, samples)} | balance,
        )
    yield scaled(LinearSVC(loss="hinge")), {"m__C": strengths("svm", train / 2)} | balance
    # AdaBoost's sample weights sum to 1.
    boosted = {"m__estimator__C": strengths("boosted", 1)}
    boosted["m__n_estimators"] = list(grids["boosted"]["rounds"])
    yield scaled(AdaBoostClassifier(LogisticRegression(max_iter=800))), boosted
    network = {"m__alpha": [lam * 200 for lam in grids["network"]["lam"]]}  # for each batch of 200
    yield scaled(MLPClassifier((16,), max_iter=grids["network"]["iterations"][0])), network
    for model in MODELS:
        peers = []
        for settings in tuning.grid_settings(model, data):
            settings = replace(settings, min_leaf=settings.min_leaf or 20)
            kind: Any = registry.learner(model)
            peers.append(
                gaussian(settings, 2) if model == "naive_bayes" else kind.library_model(settings)
            )
        yield scaled(peers[0]), {"m": peers}


def timed(job: Callable[[], object]) -> tuple[float, float]:
    """Return a job's wall time, and its CPU time including that of worker processes."""

    def cpu() -> float:
        process = psutil.Process()
        return sum(sum(x.cpu_times()[:4]) for x in (process, *process.children(recursive=True)))

    began, used = time.perf_counter(), cpu()
    job()
    return time.perf_counter() - began, cpu() - used


def against_grid_searches(data: Dataset) -> Row:
    from sklearn.model_selection import GridSearchCV

    chosen, X = splits(data), data.X.astype(np.float32)

    def peer() -> None:
        for estimator, grid in searches(data):
            search = GridSearchCV(
                estimator, grid, scoring="f1_macro", cv=chosen.pairs, n_jobs=-1, refit=False
            )
            search.fit(X, data.codes)

    ours, our_cpu = timed(lambda: finish(tuning.leaderboard(chosen)))
    theirs, their_cpu = timed(peer)
    job = f"leaderboard, {data.samples:,} × {data.features:,}"
    job += f" (CPU {our_cpu:.0f} s against {their_cpu:.0f} s)"
    return Row(job, ours, theirs, "11 GridSearchCVs")


def first_rows() -> Row:
    data = synthetic(1000, 20)

    def job() -> None:
        for progress in tuning.leaderboard(splits(data)):
            if len(progress.partial.entries) > 2:
                return

    return Row("leaderboard's first two models, 1,000 × 20", *race(job))


def many_classes() -> Row:
    chosen = splits(synthetic(20_000, 16, 26))
    seconds, cpu = timed(lambda: finish(tuning.leaderboard(chosen)))
    return Row(f"leaderboard, 20,000 × 16, 26 classes (CPU {cpu:.0f} s)", seconds)


def whole_table() -> Row:
    """Time the leaderboard with every available kind of feature."""
    command = [sys.executable, "-m", "lcgui", "compare", public_data() / "pedestrians", "--json"]
    seconds, cpu = timed(lambda: subprocess.run(command, check=True, capture_output=True))
    return Row(f"lcgui compare, 3,801 crops as pictures (CPU {cpu:.0f} s)", seconds)


def run() -> Iterator[Row]:
    yield first_rows()
    yield against_grid_searches(finish(formats.read(public_data() / "tables/credit.g.arff")))
    yield against_grid_searches(synthetic(5000, 20))
    yield many_classes()
    yield against_grid_searches(finish(formats.read(pedestrians() / "all_train_data")))
    yield whole_table()
