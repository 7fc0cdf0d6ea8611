"""Choosing k, sweeping lambda, the bootstrap, and the whole pedestrian study."""

import json
import subprocess
import sys
import time
from collections.abc import Callable, Iterator

import numpy as np
import psutil

from benchmarks.bench_linear import SOLVERS
from benchmarks.harness import Row, beside, full_size_pedestrians, public_data, race, scratch
from lcgui.core import formats
from lcgui.core.base.tasks import finish
from lcgui.core.comparing import comparison, folds, sweep
from lcgui.core.comparing.pedestrian_study import experiments
from lcgui.core.data.dataset import Dataset
from lcgui.core.data.problem import Problem
from lcgui.core.learning.evaluation import Evaluation
from lcgui.core.learning.settings import Settings

KS = (1, 3, 5, 8, 10, 12, 15, 20, 50, 100)
LAMBDAS = (1e-4, 1e-3, 1e-2, 0.1, 1.0)
PEER_EVERY_SECONDS = 20


def swept(data: Dataset, settings: Settings, axes: sweep.Axes) -> sweep.Sweep:
    splits = finish(folds.cross_validation(Problem.whole(data), 5))
    return finish(sweep.sweep(splits, settings, axes))


def synthetic(samples: int, features: int, classes: int = 3) -> Dataset:
    random = np.random.default_rng(0)
    codes = random.integers(classes, size=samples).astype(np.int32)
    X = random.normal(size=(samples, features)) + random.normal(size=(classes, features))[codes] / 2
    return Dataset(X, codes, list(range(classes)))


def choosing_k(name: str, data: Dataset) -> Row:
    """Time a sweep of k. The peer also searches once for each fold, as `GridSearchCV` would not."""
    from scipy.stats import mode
    from sklearn.model_selection import StratifiedKFold
    from sklearn.neighbors import NearestNeighbors

    X, y = data.X.astype(np.float32), data.codes

    def search() -> None:
        for train, scored in StratifiedKFold(5).split(X, y):
            index = NearestNeighbors(n_neighbors=max(KS), n_jobs=-1).fit(X[train])
            votes = y[train][index.kneighbors(X[scored], return_distance=False)]
            for k in KS:
                np.mean(mode(votes[:, :k], axis=1).mode == y[scored])

    times = beside(lambda: swept(data, Settings("knn", standardize=False), {"k": KS}), search)
    return Row(f"choose among 10 k by 5 folds, {name}", *times, "NearestNeighbors")


def choosing_lambda(samples: int, features: int) -> Row:
    from sklearn.linear_model import LogisticRegressionCV
    from sklearn.preprocessing import scale

    data = synthetic(samples, features)
    # Each fit starts from the one before, so the strongest penalty goes first.
    strengths = sorted(1 / (lam * 0.8 * samples) for lam in LAMBDAS)
    options = {"cv": 5, "refit": False, "scoring": "accuracy", "l1_ratios": (0,), "max_iter": 800}
    searches = [LogisticRegressionCV(Cs=strengths, solver=each, **options) for each in SOLVERS]
    ours, peer = beside(
        lambda: swept(data, Settings("softmax"), {"lam": LAMBDAS}),
        *(lambda search=search: search.fit(scale(data.X), data.codes) for search in searches),
    )
    job = f"choose among 5 lambdas by 5 folds, softmax, {samples:,} × {features}"
    return Row(job, ours, peer, "LogisticRegressionCV")


def bootstrap(samples: int) -> Row:
    from scipy import stats

    random = np.random.default_rng(0)
    actual = random.integers(2, size=samples)
    said = [actual ^ (random.random(samples) < 0.1) for _ in range(2)]
    known = np.arange(2)
    pair = [Evaluation(actual, each, known, ["0", "1"], 1, 0) for each in said]

    def gap(truth: np.ndarray, *answers: np.ndarray, axis: int) -> np.ndarray:
        one, other = (2 * (truth & x).sum(axis) / (truth.sum(axis) + x.sum(axis)) for x in answers)
        return one - other

    options = {"n_resamples": comparison.RESAMPLES, "batch": 50, "method": "percentile"}
    ours, peer = race(
        lambda: finish(comparison.paired_bootstrap(*pair, "f1")),
        lambda: stats.bootstrap((actual, *said), gap, paired=True, **options),
    )
    return Row(f"paired bootstrap of F1, {samples:,} samples", ours, peer, "scipy")


def plain_iterations(data: Dataset) -> Callable[[], tuple[float, float]]:
    """Return a function that times a BGD iteration and an SGD pass in plain NumPy.

    It uses float64, on one half of the data.
    """
    X = data.X[::2].astype(np.float64)
    X = (X - X.mean(0)) / (X.std(0) + 1e-12)
    y, w = data.codes[::2].astype(np.float64), np.zeros(data.features)

    def batch() -> None:
        for _ in range(20):
            w[:] -= 0.01 * (X.T @ (1 / (1 + np.exp(-(X @ w))) - y) / len(X) + 1e-3 * w)

    def stochastic() -> None:
        for row in np.random.default_rng(0).permutation(len(X)):
            w[:] -= 0.01 * (1 / (1 + np.exp(-(X[row] @ w))) - y[row]) * X[row]

    def measure() -> tuple[float, float]:
        with np.errstate(over="ignore"):
            twenty, one_pass = race(batch, stochastic, turns=1)
        time.sleep(0.2)  # BLAS threads spin for a while after their work
        return twenty / 20, one_pass

    return measure


def whole_study() -> Row:
    """Time the study in one process, beside training each cell separately.

    The time runs from reading the files to writing the page. Memory speed drifts over minutes, so
    the study is suspended now and then to time the peer.
    """
    folder = full_size_pedestrians()
    data = formats.load_dataset(folder)
    measure, timings = plain_iterations(data), []
    command = ["lcgui", "report", folder, "--json", "-o", scratch() / "report.html"]
    ours, peak = 0.0, 0
    with psutil.Popen([sys.executable, "-m", *command], stdout=subprocess.PIPE) as process:
        while True:
            if ours >= PEER_EVERY_SECONDS * len(timings):
                process.suspend()
                timings.append(measure())
                process.resume()
            began = time.perf_counter()
            peak = max(peak, process.memory_info().rss)
            try:
                printed, _ = process.communicate(timeout=0.05)
                break
            except subprocess.TimeoutExpired:
                continue
            finally:
                ours += time.perf_counter() - began
    seconds = dict(zip(("bgd", "sgd"), np.median(timings, axis=0), strict=True))
    cells = sum(
        trial.passes(data.samples // 2) * seconds[trial.settings.solver]
        for experiment in experiments.experiments(experiments.DEFAULTS)
        for trial in experiment.trials
    )
    final = sum(
        (used["iterations"] or 0) * used.get("rounds", 1) * seconds[used["solver"]]
        for used in (chosen["settings"] for chosen in json.loads(printed)["chosen"].values())
    )
    job, peer = "the whole study, 13,660 × 2,330", 2 * (cells + final)
    return Row(job, ours, peer, "NumPy, each cell apart", memory=peak)


def run() -> Iterator[Row]:
    yield bootstrap(7_000)
    yield choosing_lambda(500, 10)
    yield choosing_lambda(20_000, 50)
    yield choosing_k("20,000 × 5", synthetic(20_000, 5))
    yield choosing_k(
        "5,000 CIFAR images", formats.load_dataset(public_data() / "cifar10/train.npz")
    )
    yield whole_study()
