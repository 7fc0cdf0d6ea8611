"""kNN's decision regions, of which only a small part is redrawn after an edit.

The picture is cut into ever smaller tiles. A point is dropped from a tile if k others are nearer
all over it, and is sure to vote if at most k - 1 can be. Bounds are widened by more than rounding
can move them. A tile is filled once only one class can win. Exact ties over an area are slowest,
as on a diagonal under L1: no bound separates the points.

A tile keeps its pixels if every point that was added or removed lies beyond its kth neighbour.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count, product

import numpy as np

from lcgui.core.base.pacing import run_workers, scale_progress
from lcgui.core.base.tasks import Progress, Task
from lcgui.core.base.threads import CORES
from lcgui.core.kernels.nearest import regions as kernel
from lcgui.core.kernels.nearest.regions import ALL, LEVELS, ROOT, RegionInputs, RegionScratch, paint
from lcgui.core.kernels.vector.lanes import LANES
from lcgui.core.linear.prepared import aligned

_BUDGET = 200_000
"""The work in one call of the kernel: about 3 ms."""
_DRAWING = "Drawing the regions"
_MOST_EDITS = 256
_MOST_GAPS = 32
_SCRATCH_POINTS = 4_000_000
"""The most points in all threads' scratch lists, so huge data gets fewer threads."""


@dataclass(frozen=True, eq=False)
class RegionSpec:
    """Everything that decides the regions. Points and pixels are standardised if the model is."""

    points: np.ndarray
    labels: np.ndarray
    """Each point's index into `classes`."""
    classes: np.ndarray
    k: int
    metric: str
    xs: np.ndarray
    ys: np.ndarray
    initial_votes: tuple[int, ...] = ()
    """Votes that the classes have before any neighbour is counted."""

    @property
    def can_tie(self) -> bool:
        classes = len(self.classes)
        even = (self.k + sum(self.initial_votes)) % 2 == 0
        return self.k > 1 and (classes > 2 or (classes == 2 and even))


Painted = tuple[np.ndarray, np.ndarray | None]
"""(height, width) class codes, and whether each vote is tied, unless none can be."""


def render(picture: RegionSpec, previous: tuple[RegionSpec, Painted] | None) -> Task[Painted]:
    """Compute the regions. `previous` is an earlier picture and its result, to reuse."""
    shape = len(picture.ys), len(picture.xs)
    edits = None if previous is None else edits_between(previous[0], picture)
    tied = np.zeros(shape if picture.can_tie else (0, 0), bool)
    if previous is None or edits is None:
        out, edits = np.empty(shape, np.uint16), np.empty((0, 2))
    elif len(edits):
        out, were_tied = previous[1][0].copy(), previous[1][1]
        if picture.can_tie and were_tied is not None:
            tied[:] = were_tied
    else:
        return previous[1]

    points, xs, ys, edits = (
        np.array(values, np.float64, order="C")
        for values in (picture.points, picture.xs, picture.ys, edits)
    )
    labels, codes = picture.labels.astype(np.uint16), picture.classes.astype(np.float64)
    l1 = picture.metric == "l1"
    inputs = RegionInputs(points, labels, codes, xs, ys, l1, picture.k, edits, out, tied)
    yield from _paint(picture, inputs)
    return out, tied if picture.can_tie else None


def _paint(picture: RegionSpec, inputs: RegionInputs) -> Task[None]:
    """Run the kernel. Each of the largest tiles is split once, and the threads share its parts."""
    rows = _rows_that_can_vote(inputs.points, picture.k)
    first = _new_scratch(picture, len(rows))
    first.lists[0, : len(rows)] = rows << kernel.ROW | picture.can_tie << LANES | 1
    first.tiles[0, kernel.END :] = len(rows), len(inputs.codes)
    first.rivals[0], first.alive[0] = np.arange(len(inputs.codes)), ALL
    first.tallies[0, :: kernel.TALLY] = picture.initial_votes or 0
    first.answers[0, kernel.NEED] = picture.k

    def worker(parts: Iterator[int]) -> Iterator[float]:
        scratch = None
        for part in parts:
            if scratch is None:
                scratch = _new_scratch(picture, len(rows), first) if next(started) else first
            scratch.tiles[1, kernel.PENDING], level = 1 << part, 1
            while (level := paint(inputs, scratch, level, _BUDGET)) >= 0:
                yield 0
            yield 1

    origins = list(product(range(0, len(inputs.xs), ROOT), range(0, len(inputs.ys), ROOT)))
    workers = min(CORES, max(2, _SCRATCH_POINTS // len(rows)))
    for done, origin in enumerate(origins):
        if done:
            yield Progress(done, len(origins), _DRAWING)
        first.tiles[0, : kernel.FIRST], started = (*origin, 1, 1), count()
        paint(inputs, first, 0, 1)
        pending = int(first.tiles[1, kernel.PENDING])
        task = run_workers(
            worker, [part for part in range(LANES) if pending >> part & 1], "", workers
        )
        yield from scale_progress(task, done, done + 1, len(origins), _DRAWING)


def _rows_that_can_vote(points: np.ndarray, k: int) -> np.ndarray:
    """Return the rows that can be neighbours.

    Of the points at one position, only the first k can.
    """
    rows, hashes = np.arange(len(points)), np.sort(points[:, 0] + np.pi * points[:, 1])
    if not (hashes[k:] == hashes[:-k]).any():
        return rows
    order = np.lexsort(points.T)
    places = points.take(order, axis=0).view(np.complex128).ravel()
    return np.delete(rows, order[k:][places[k:] == places[:-k]])


def _new_scratch(
    picture: RegionSpec, points: int, like: RegionScratch | None = None
) -> RegionScratch:
    """Allocate one thread's scratch arrays. They fit the worst case, but little is ever touched.

    The state of the largest tile is copied from `like`.
    """
    classes, slots = len(picture.classes), kernel.SLOTS_EACH * picture.k + kernel.SLOTS_SPARE
    scratch = RegionScratch(
        tiles=np.zeros((LEVELS, kernel.CLASSES + 1), np.int64),
        lists=np.empty((LEVELS, points + picture.k + 2), np.int64),
        rivals=np.empty((LEVELS, classes), np.int64),
        alive=np.zeros((LEVELS, classes), np.int64),
        tallies=aligned((LEVELS, classes * kernel.TALLY), np.float64),
        answers=aligned((LEVELS, 3 * LANES), np.float64),
        lows=aligned((min(points, slots) * LANES,), np.float64),
        highs=aligned((points * LANES,), np.float64),
    )
    for mine, ready in zip(scratch[:-2], like or (), strict=False):
        mine[1] = ready[1]
    return scratch


def edits_between(old: RegionSpec, new: RegionSpec) -> np.ndarray | None:
    """Return (edits, 2) where points were added or removed, if the rest kept their order.

    Return None if the pictures differ in more than a few points.
    """
    same_pixels = np.array_equal(old.xs, new.xs) and np.array_equal(old.ys, new.ys)
    if not same_pixels or (old.k, old.metric, old.initial_votes) != (
        new.k,
        new.metric,
        new.initial_votes,
    ):
        return None
    shorter, longer = sorted(map(_table, (old, new)), key=lambda table: table.shape[1])
    edits: list[np.ndarray] = []
    while True:
        common = shorter.shape[1]
        differs = (shorter != longer[:, :common]).any(0)
        if longer.shape[1] == common or len(edits) == _MOST_GAPS or not differs.any():
            break
        gap = int(differs.argmax())
        edits.append(longer[:, gap : gap + 1])
        shorter, longer = shorter[:, gap:], longer[:, gap + 1 :]
    changed = np.flatnonzero(differs)
    if len(edits) + 2 * len(changed) + longer.shape[1] - common > _MOST_EDITS:
        return None
    return np.hstack([*edits, shorter[:, changed], longer[:, changed], longer[:, common:]])[:2].T


def _table(picture: RegionSpec) -> np.ndarray:
    """Return (3, points) each point's x, y and code."""
    return np.array([*picture.points.T, picture.classes.take(picture.labels)], np.float64)
