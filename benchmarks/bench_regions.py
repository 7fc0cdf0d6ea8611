"""kNN regions on 1000 x 1000 pixels, including the fit, beside SciPy's k-d tree.

If LCGUI_RELEASE names a checkout of the last release, they are also timed in turns with that.
"""

import os
import pickle
import subprocess
import sys
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import product
from pathlib import Path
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
_RELEASE = """
import pickle, sys, timeit
from importlib import import_module
theirs = import_module("benchmarks.bench_regions")
def draw(case, previous=None):
    model = theirs.fit(*case)
    return model, theirs.finish(model.regions(theirs.GRID, previous))
while sys.stdin.buffer.peek():
    case, before = pickle.load(sys.stdin.buffer)
    previous = before and draw(before)
    print(min(timeit.repeat(lambda: draw(case, previous), repeat=3, number=1)), flush=True)
"""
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
    name: str,
    X: np.ndarray,
    codes: np.ndarray,
    k: int,
    metric: str,
    at_least: float,
    every: int = 1,
) -> Row:
    """Time the regions beside the tree.

    If the tree is slow, it gets only one row of pixels in `every`, and its time is scaled up.
    """
    pixels = GRID.points().reshape(*GRID.shape, 2)[::every].reshape(-1, 2)
    [ours] = race(lambda: finish(fitted(X, codes, k, metric).regions(GRID)))
    p = int(metric[1])
    found = []
    [peer] = race(
        lambda: found.append(cKDTree(X).query(pixels, k, p=p, workers=-1)[1]), turns=1, warm=False
    )
    model = fitted(X, codes, k, metric)
    drawn = finish(model.regions(GRID)).codes[::every].ravel()
    # The tree orders equal distances arbitrarily. Where it differs, brute force decides.
    differs = np.flatnonzero(drawn != vote(codes[found[0].reshape(len(pixels), k)]))
    for rows in np.array_split(differs, len(differs) * len(X) // 5_000_000 + 1):
        distances = cdist(pixels[rows], X, "cityblock" if p == 1 else "sqeuclidean")
        assert np.array_equal(drawn[rows], vote(codes[distances.argsort(1, stable=True)[:, :k]]))
    return Row(title(name, (X, codes, k, metric)), ours, peer * every, "cKDTree", at_least)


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


def mean_row(job: str, rows: list[Row], at_least: float) -> Row:
    ours, peer = geometric_mean(r.ours for r in rows), geometric_mean(r.peer for r in rows)
    return Row(job, ours, peer, rows[0].peer_name, at_least)


def against_release(checkout: Path) -> Iterator[Row]:
    """Time the regions beside the last release, which does not find tied votes.

    The release runs in another process, and only one of the two draws at a time.
    """
    options = {"cwd": checkout, "stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    environment = os.environ | {"PYTHONPATH": str(checkout)}
    with subprocess.Popen([sys.executable, "-c", _RELEASE], env=environment, **options) as release:

        def turns(job: str, case: Case, before: Case | None = None) -> Row:
            ours, theirs = [], []
            for _ in range(5):
                ours += race(partial(draw, case, before and draw(before)), warm=False)
                pickle.dump((case, before), release.stdin)
                release.stdin.flush()
                theirs.append(float(release.stdout.readline()))
            return Row(job, min(ours), min(theirs), "the release", 1)

        rows = [turns(title(name, case), case) for name, case in the_twenty()]
        yield mean_row("Regions, geometric mean of those 20", rows, 1.25)
        slowest = min(rows, key=lambda row: row.peer / row.ours)
        yield replace(slowest, job=f"{slowest.job}: the least gain")
        for k in (2, 16):
            yield turns(
                f"Regions with many ties, 500 points, k = {k}", (*ring(500, 0.5, 2), k, "l2")
            )
        for drag in drags():
            yield turns(*drag)


def run() -> Iterator[Row]:
    rows = []
    for name, case in the_twenty():
        rows.append(against_tree(name, *case, 8))
        yield rows[-1]
    yield mean_row("Regions, geometric mean of those 20", rows, 50)
    if checkout := os.environ.get("LCGUI_RELEASE"):
        yield from against_release(Path(checkout).resolve())
    for shape, metric in product(odd_shapes(), METRICS):
        yield against_tree(*shape, metric, 1, every=20)
    for job, case, before in drags():
        [seconds] = race(partial(draw, case, draw(before)), turns=20)
        yield Row(job, seconds, at_most=0.005)
