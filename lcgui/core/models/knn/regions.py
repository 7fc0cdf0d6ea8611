"""kNN's answer at every pixel, and how little of it an edit makes us redraw."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product

import numpy as np

from lcgui.core.base.pacing import paced
from lcgui.core.base.tasks import Task
from lcgui.core.base.threads import CORES
from lcgui.core.kernels.nearest.regions import LEAF, Desk, Scene, paint
from lcgui.core.kernels.vector.lanes import LANES

BLOCK = 256
"""The side of the tiles that threads take."""
_LEVELS = (BLOCK // LEAF).bit_length() + 1
_BUDGET = 1_000_000
"""About 3 ms of the kernel's work."""
_MOST_EDITS = 256
_MOST_GAPS = 32
_DESK_POINTS = 4_000_000
"""Each thread keeps lists of the points, so huge data gets fewer threads."""


@dataclass(frozen=True, eq=False)
class Picture:
    """All that decides the regions. Points and pixels are placed as distances see them."""

    points: np.ndarray
    labels: np.ndarray
    """Indices into `classes`."""
    classes: np.ndarray
    k: int
    metric: str
    xs: np.ndarray
    ys: np.ndarray
    head_start: tuple[int, ...] = ()
    """Votes that the classes have before any neighbour is counted."""

    @property
    def can_tie(self) -> bool:
        classes = len(self.classes)
        even = (self.k + sum(self.head_start)) % 2 == 0
        return self.k > 1 and (classes > 2 or (classes == 2 and even))


Painted = tuple[np.ndarray, np.ndarray | None]
"""(height, width) class codes, and whether each vote is tied, unless none can be."""


def render(picture: Picture, previous: tuple[Picture, Painted] | None) -> Task[Painted]:
    """`previous` is another picture, and how it was painted."""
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

    padded = np.full((2, -(-len(edits) // LANES) * LANES), np.nan)
    padded[:, : len(edits)] = edits.T
    across, down = np.tile(_in_leaves(picture.xs), LEAF), np.repeat(_in_leaves(picture.ys), LEAF)
    codes = picture.classes.astype(np.uint16)
    scene = Scene(across.ravel(), down, picture.metric == "l1", picture.k, codes, padded, out, tied)

    def worker(corners: Iterator[tuple[int, ...]]) -> Iterator[float]:
        desk = None
        for corner in corners:
            desk = desk or _desk(picture)
            desk.tiles[0] = *corner, BLOCK, 0
            pending = 1
            while pending := paint(scene, desk, pending, _BUDGET):
                yield 0
            yield 1

    corners = list(product(range(0, shape[0], BLOCK), range(0, shape[1], BLOCK)))
    workers = min(CORES, max(2, _DESK_POINTS // len(picture.points)))
    yield from paced(worker, corners, "Drawing the regions", workers)
    return out, tied if picture.can_tie else None


def _in_leaves(centres: np.ndarray) -> np.ndarray:
    """(leaves, 4) pixel centres, the last repeated to fill its leaf."""
    places = np.arange(-(-len(centres) // LEAF) * LEAF)
    return centres.take(places, mode="clip").reshape(-1, LEAF)


def _desk(picture: Picture) -> Desk:
    """Working memory for the worst case, of which little is ever touched, with the first list."""
    count, classes = len(picture.points), len(picture.classes)
    room = count + 2 * LANES
    desk = Desk(
        tiles=np.empty((4 * _LEVELS, 4), np.int64),
        lists=np.empty((_LEVELS, 4), np.int64),
        boxes=np.empty((_LEVELS, 4)),
        rivals=np.empty((_LEVELS, classes), np.uint16),
        banked=np.zeros((_LEVELS, classes + 1), np.int64),
        x=np.empty(_LEVELS * room),
        y=np.empty(_LEVELS * room),
        label=np.empty(_LEVELS * room, np.uint16),
        low=np.empty(room),
        high=np.empty(room),
        kept=np.empty(room, np.uint32),
        distances=np.empty(count * LANES),
        counts=np.zeros((classes + 1, 3), np.int64),
        nearest=np.zeros((classes + 1, 2)),
        votes=np.empty((classes + 1) * LANES),
    )
    x, y = desk.x[:count], desk.y[:count]
    x[:], y[:] = picture.points.T
    desk.x[count:room] = desk.y[count:room] = np.nan
    desk.label[:count] = picture.labels
    desk.lists[0] = 0, count, picture.k, classes
    desk.boxes[0] = x.min(), x.max(), y.min(), y.max()
    desk.banked[0, : len(picture.head_start)] = picture.head_start
    desk.rivals[0] = np.arange(classes)
    return desk


def edits_between(old: Picture, new: Picture) -> np.ndarray | None:
    """(edits, 2) where points went or came, the rest being unchanged and in the same order.

    None if the pictures differ in more than a few points.
    """
    same_pixels = np.array_equal(old.xs, new.xs) and np.array_equal(old.ys, new.ys)
    if not same_pixels or (old.k, old.metric, old.head_start) != (
        new.k,
        new.metric,
        new.head_start,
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


def _table(picture: Picture) -> np.ndarray:
    """(3, points) x, y and code."""
    return np.array([*picture.points.T, picture.classes.take(picture.labels)], np.float64)
