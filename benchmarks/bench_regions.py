"""kNN regions on 1000 x 1000 pixels, including the fit, beside SciPy's k-d tree."""

from collections.abc import Iterator
from functools import partial
from itertools import product
from statistics import geometric_mean
from typing import Any

import numpy as np
from scipy.spatial import cKDTree
from scipy.spatial.distance import cdist

from benchmarks.harness import Row, race
from lcgui.core.base.tasks import finish
from lcgui.core.data.dataset import Dataset
from lcgui.core.data.grid import Grid
from lcgui.core.data.problem import Problem
from lcgui.core.learning.settings import Settings
from lcgui.core.models.knn.model import KnnModel, fit

GRID = Grid((-1, 1, -1, 1), (1000, 1000))
SIZES = ((60, 1), (200, 7), (1000, 15), (10_000, 15), (100_000, 15))
METRICS = ("l1", "l2")
TREES = [
    {"leafsize": size, "balanced_tree": balanced}
    for size, balanced in product((8, 16, 32, 64), (True, False))
]
"""The settings of `cKDTree` that are tried for each case."""
Case = tuple[np.ndarray, np.ndarray, int, str]
"""Points, their codes, k and the metric."""


def ring(count: int, sigma: float, classes: int = 5) -> tuple[np.ndarray, np.ndarray]:
    """Make Gaussian classes whose centres lie on a circle."""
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
    """Return each row's most common code. In a tie, the code that comes first wins."""
    codes = range(neighbours.max(initial=0) + 1)
    counts = np.stack([(neighbours == code).sum(1) for code in codes], 1)
    best = np.take_along_axis(counts, neighbours, 1).argmax(1)
    return neighbours[np.arange(len(neighbours)), best]


def title(name: str, case: Case) -> str:
    X, _, k, metric = case
    return f"Regions, {name}, {len(X):,} points, k = {k}, {metric.upper()}"


def against_tree(
    name: str, X: np.ndarray, codes: np.ndarray, k: int, metric: str, every: int = 1
) -> Row:
    """Time the regions beside the tree, with the settings that are quickest on 2% of the pixels.

    If the tree is slow, it gets only one row of pixels in `every`, and its time is scaled up.
    """
    pixels = GRID.points().reshape(*GRID.shape, 2)[::every].reshape(-1, 2)
    p, found = int(metric[1]), {}

    def search(tree: cKDTree, places: np.ndarray) -> None:
        found["rows"] = tree.query(places, k, p=p, workers=-1)[1]

    def estimate(settings: dict[str, Any]) -> float:
        build = partial(cKDTree, X, **settings)
        building, searching = race(build, partial(search, build(), sample), turns=2)
        return building + 50 * every * searching

    sample = pixels.reshape(-1, GRID.shape[1], 2)[::50].reshape(-1, 2)
    best = min(TREES, key=estimate)
    [ours] = race(lambda: finish(fitted(X, codes, k, metric).regions(GRID)))
    building, searching = race(
        partial(cKDTree, X, **best), partial(search, cKDTree(X, **best), pixels)
    )
    model = fitted(X, codes, k, metric)
    drawn = finish(model.regions(GRID)).codes[::every].ravel()
    # The tree orders equal distances arbitrarily. Where it differs, brute force decides.
    differs = np.flatnonzero(drawn != vote(codes[found["rows"].reshape(len(pixels), k)]))
    for rows in np.array_split(differs, len(differs) * len(X) // 5_000_000 + 1):
        distances = cdist(pixels[rows], X, "cityblock" if p == 1 else "sqeuclidean")
        assert np.array_equal(drawn[rows], vote(codes[distances.argsort(1, stable=True)[:, :k]]))
    return Row(title(name, (X, codes, k, metric)), ours, building + searching * every, "cKDTree")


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


def the_twenty() -> Iterator[tuple[str, Case]]:
    for (count, k), sigma, metric in product(SIZES, (0.15, 0.3), METRICS):
        yield f"sigma {sigma}", (*ring(count, sigma), k, metric)


def drags() -> Iterator[tuple[str, Case, Case]]:
    """Yield each job's name, its case, and the case that is drawn before it."""
    for count, noisy in ((500, False), (10_000, False), (10_000, True)):
        X, codes = ring(count, 0.3)
        codes = np.random.default_rng(0).permutation(codes) if noisy else codes
        moved = X.copy()
        moved[count // 2] += 0.02
        labels = "noise labels" if noisy else "five classes"
        job = f"Regions after moving one of {count:,} points, {labels}"
        yield job, (moved, codes, 15, "l2"), (X, codes, 15, "l2")


def draw(case: Case, previous: Any = None) -> Any:
    model = fitted(*case)
    return model, finish(model.regions(GRID, previous))


def usual_cases() -> Iterator[Row]:
    rows = []
    for name, case in the_twenty():
        rows.append(against_tree(name, *case))
        yield rows[-1]
    ours, peer = geometric_mean(r.ours for r in rows), geometric_mean(r.peer for r in rows)
    yield Row("Regions, geometric mean of those 20", ours, peer, "cKDTree")


def run() -> Iterator[Row]:
    for shape, metric in product(odd_shapes(), METRICS):
        yield against_tree(*shape, metric, every=20)
    for job, case, before in drags():
        [seconds] = race(partial(draw, case, draw(before)), turns=20)
        yield Row(job, seconds)
