"""kNN regions on 1000 x 1000 pixels, from fitting on, beside SciPy's k-d tree."""

from collections.abc import Iterator
from itertools import product
from statistics import geometric_mean

import numpy as np
from scipy.spatial import cKDTree
from scipy.spatial.distance import cdist

from benchmarks.harness import Row, race
from lcgui.core.base.tasks import finish
from lcgui.core.data.dataset import Dataset
from lcgui.core.data.grid import Grid
from lcgui.core.data.problem import Problem
from lcgui.core.models.knn.model import KnnModel, fit
from lcgui.core.models.settings import Settings

GRID = Grid((-1, 1, -1, 1), (1000, 1000))
SIZES = ((60, 1), (200, 7), (1000, 15), (10_000, 15), (100_000, 15))
METRICS = ("l1", "l2")


def ring(count: int, sigma: float, classes: int = 5) -> tuple[np.ndarray, np.ndarray]:
    """Gaussian classes, centred on a circle."""
    random = np.random.default_rng(0)
    codes = random.integers(classes, size=count)
    angles = codes * 2 * np.pi / classes
    centres = 0.55 * np.column_stack([np.cos(angles), np.sin(angles)])
    return random.normal(centres, sigma), codes


def fitted(X: np.ndarray, codes: np.ndarray, k: int, metric: str) -> KnnModel:
    data = Dataset(X, codes.astype(np.int32), list(range(codes.max() + 1)))
    settings = Settings(model="knn", k=k, metric=metric, standardize=False)
    return fit(Problem.whole(data), settings)


def vote(neighbours: np.ndarray) -> np.ndarray:
    """Each row's commonest code; of equals, the one that comes first."""
    codes = range(neighbours.max(initial=0) + 1)
    counts = np.stack([(neighbours == code).sum(1) for code in codes], 1)
    best = np.take_along_axis(counts, neighbours, 1).argmax(1)
    return neighbours[np.arange(len(neighbours)), best]


def against_tree(
    name: str,
    X: np.ndarray,
    codes: np.ndarray,
    k: int,
    metric: str,
    at_least: float,
    every: int = 1,
) -> Row:
    """A slow peer gets only one row of pixels in `every`, and its time is scaled up."""
    pixels = GRID.points().reshape(*GRID.shape, 2)[::every].reshape(-1, 2)
    [ours] = race(lambda: finish(fitted(X, codes, k, metric).regions(GRID)))
    p = int(metric[1])
    found = []
    [peer] = race(
        lambda: found.append(cKDTree(X).query(pixels, k, p=p, workers=-1)[1]), turns=1, warm=False
    )
    model = fitted(X, codes, k, metric)
    drawn = finish(model.regions(GRID)).codes[::every].ravel()
    # The tree orders equal distances as it likes, so where it differs, measuring all pairs decides.
    differs = np.flatnonzero(drawn != vote(codes[found[0].reshape(len(pixels), k)]))
    for rows in np.array_split(differs, len(differs) * len(X) // 5_000_000 + 1):
        distances = cdist(pixels[rows], X, "cityblock" if p == 1 else "sqeuclidean")
        assert np.array_equal(drawn[rows], vote(codes[distances.argsort(1, stable=True)[:, :k]]))
    job = f"Regions, {name}, {len(X):,} points, k = {k}, {metric.upper()}"
    return Row(job, ours, peer * every, "cKDTree", at_least)


def odd_shapes() -> Iterator[tuple[str, np.ndarray, np.ndarray, int]]:
    random = np.random.default_rng(1)
    noise, along = random.integers(5, size=10_000), random.uniform(-1, 1, 2000)
    lattice = np.array(list(product(np.linspace(-1, 1, 100), repeat=2)))
    yield "31 classes", *ring(3100, 0.1, 31), 15
    yield "large k", *ring(10_000, 0.3), 101
    yield "k half of n", *ring(1000, 0.3), 500
    yield "noise labels", random.uniform(-1, 1, (10_000, 2)), noise, 15
    yield "50 places", random.uniform(-1, 1, (50, 2)).repeat(200, axis=0), noise, 15
    yield "a level line", np.column_stack([along, 0 * along]), noise[:2000], 15
    yield "a diagonal line", np.column_stack([along, along]), noise[:2000], 15
    yield "a lattice", lattice, noise, 15


def drag(name: str, X: np.ndarray, codes: np.ndarray) -> Row:
    model = fitted(X, codes, 15, "l2")
    previous = model, finish(model.regions(GRID))
    moved = X.copy()
    moved[len(X) // 2] += 0.02
    [seconds] = race(
        lambda: finish(fitted(moved, codes, 15, "l2").regions(GRID, previous)), turns=20
    )
    return Row(f"Regions after moving one of {len(X):,} points, {name}", seconds, at_most=0.005)


def run() -> Iterator[Row]:
    rows = []
    for (count, k), sigma, metric in product(SIZES, (0.15, 0.3), METRICS):
        rows.append(against_tree(f"sigma {sigma}", *ring(count, sigma), k, metric, 8))
        yield rows[-1]
    ours, peer = geometric_mean(r.ours for r in rows), geometric_mean(r.peer for r in rows)
    yield Row("Regions, geometric mean of those 20", ours, peer, "cKDTree", 50)
    for shape, metric in product(odd_shapes(), METRICS):
        yield against_tree(*shape, metric, 1, every=20)
    X, codes = ring(10_000, 0.3)
    yield drag("five classes", X, codes)
    yield drag("noise labels", X, np.random.default_rng(0).permutation(codes))
