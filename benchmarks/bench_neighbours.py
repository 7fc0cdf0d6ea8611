"""Exact neighbour search, from fitting on, beside scikit-learn and faiss."""

from collections.abc import Iterator
from functools import partial
from itertools import product

import numpy as np
from sklearn.neighbors import KNeighborsClassifier

from benchmarks.bench_regions import METRICS, fitted, ring
from benchmarks.harness import Row, full_size_pedestrians, public_data, race
from lcgui.core import load_dataset
from lcgui.core.base.tasks import finish
from lcgui.core.data.dataset import Dataset
from lcgui.core.data.problem import Problem
from lcgui.core.learning.settings import Settings
from lcgui.core.models.knn.training import train

K = 5
TABLES = (
    *((150, 150, 2), (5000, 5000, 2), (1_000_000, 100_000, 2)),
    *((150, 150, 10), (5000, 5000, 10), (1_000_000, 2000, 10)),
    *((150, 150, 60), (5000, 5000, 60), (1_000_000, 200, 60)),
    (100, 100, 50_000),
)
"""Each table's numbers of training samples, queries and features."""


def against_sklearn(name: str, X: np.ndarray, y: np.ndarray, Q: np.ndarray, metric: str) -> Row:
    """Time a search beside scikit-learn's quickest algorithm and number of jobs."""
    small, pairs = X.size < 10_000, len(X) * len(Q)
    algorithms = ["kd_tree"] * (X.shape[1] <= 15) + ["brute"] * (pairs <= 2e9)
    peers = [
        KNeighborsClassifier(K, algorithm=algorithm, p=int(metric[1]), n_jobs=jobs)
        for algorithm, jobs in product(algorithms, (None, -1) if small else (-1,))
    ]
    [ours] = race(lambda: fitted(X, y, K, metric).predict(Q), turns=20 if small else 2)
    jobs = [lambda peer=peer: peer.fit(X, y).predict(Q) for peer in peers]
    peer = min(race(*jobs, turns=20 if small else 2, warm=False))
    job = f"kNN, {name}{len(Q):,} against {len(X):,} x {X.shape[1]:,}, {metric.upper()}"
    return Row(job, ours, peer, "scikit-learn")


def tables() -> Iterator[Row]:
    random = np.random.default_rng(0)
    for samples, queries, features in TABLES:
        X, Q = random.normal(size=(samples, features)), random.normal(size=(queries, features))
        for metric in METRICS:
            yield against_sklearn("", X, random.integers(3, size=samples), Q, metric)


def curves() -> Iterator[Row]:
    for count in (300, 2000, 100_000):
        X, codes = ring(count, 0.3)
        data = Dataset(X, codes.astype(np.int32), list(range(5)))
        problem = Problem(data, *np.split(np.arange(count), [count * 4 // 5]))
        [seconds] = race(lambda on=problem: finish(train(on, Settings(model="knn", k=7))))
        yield Row(f"kNN scores against k, {count:,} points", seconds)


def many_images() -> Iterator[Row]:
    random = np.random.default_rng(0)
    X, Q = (random.integers(256, size=(n, 3072), dtype=np.uint8) for n in (50_000, 10_000))
    y = random.integers(10, size=len(X))
    for metric in METRICS:
        [seconds] = race(lambda m=metric: fitted(X, y, K, m).predict(Q), turns=1, warm=False)
        job = f"kNN, 10,000 against 50,000 synthetic images, {metric.upper()}"
        yield Row(job, seconds)


def cifar() -> Iterator[Row]:
    import faiss

    train, test = (load_dataset(public_data() / "cifar10" / f"{n}.npz") for n in ("train", "test"))
    X, Q = train.X.astype(np.float32), test.X.astype(np.float32)
    for metric, kind in (("l1", faiss.METRIC_L1), ("l2", faiss.METRIC_L2)):
        peer = KNeighborsClassifier(K, p=int(metric[1]), n_jobs=-1)
        flat = partial(faiss.knn, Q, X, K, kind)  # an index would first copy the samples
        [ours] = race(lambda m=metric: fitted(train.X, train.codes, K, m).predict(test.X))
        times = race(flat, lambda p=peer: p.fit(X, train.codes).predict(Q), warm=False)
        best, name = min(zip(times, ("faiss", "scikit-learn"), strict=True))
        yield Row(f"kNN, CIFAR-10 sample, {metric.upper()}", ours, best, name)


def pedestrians() -> Iterator[Row]:
    folder = full_size_pedestrians()
    train, test = load_dataset(folder / "all_train_data"), load_dataset(folder / "test_data")
    for metric, queries in (("l1", 500), ("l2", test.samples)):
        yield against_sklearn("pedestrians, ", train.X, train.codes, test.X[:queries], metric)


def run() -> Iterator[Row]:
    for group in (many_images, tables, curves, pedestrians):
        yield from group()
