"""What a solver sees of a network: the weighted mean of softmax losses, plus the penalty."""

import threading
from collections import deque
from itertools import pairwise
from typing import TYPE_CHECKING

import numpy as np

from lcgui.core.base.threads import run_blocks
from lcgui.core.models.linear.prepared import Tiles, aligned, lanes, round_up
from lcgui.core.models.network.shape import Shape
from lcgui.core.models.solvers.corners import shrunk

if TYPE_CHECKING:
    from lcgui.core.kernels.network.passes import Room

_BLOCK_COST = 1 << 22
_MOST_BLOCKS = 8
_REMEMBERED_VALUES = 1 << 20
_Block = tuple[np.ndarray, np.ndarray, np.ndarray]
"""Terms, targets and shares, as the kernel takes them."""


class _Desk(threading.local):
    """Each thread has its own, since the scrubber replays a run while it trains."""

    def __init__(self, most: int) -> None:
        self.rooms: dict[tuple[int, int], Room] = {}
        self.passed: deque[tuple[np.ndarray, np.ndarray, np.ndarray]] = deque(maxlen=most)
        """The points whose gradients were last taken, with the losses and counts found on the way.

        A solver asks for just these afterwards.
        """


class NetworkObjective:
    """A `solvers.objective.BatchedObjective`."""

    def __init__(
        self,
        shape: Shape,
        tiles: Tiles,
        targets: np.ndarray,
        shares: np.ndarray,
        lam: float,
        sparse: bool = False,
    ) -> None:
        """`targets` and `shares` are padded, as a linear model's `Objective` has them.

        If `sparse`, the penalty is L1.
        """
        from lcgui.core.kernels.network.passes import score_points
        from lcgui.core.kernels.vector.products import TILE_COLUMNS

        self.shape, self.tiles, self._kernel = shape, tiles, score_points
        self._lams = (0.0, lam) if sparse else (lam, 0.0)
        rows = (np.tile([lam] * inputs + [0.0], units) for inputs, units in pairwise(shape.sizes))
        self.corners = np.concatenate(list(rows)) if sparse else None
        self.size, self.classes, self.samples = shape.size, shape.sizes[-1], tiles.samples
        self._stretch = TILE_COLUMNS * lanes(tiles.array.dtype)
        self._targets, self._shares = targets.ravel(), shares.ravel()
        height = tiles.height if tiles.narrow else self._stretch
        terms = tiles.array.reshape(-1, tiles.array.shape[2])
        targets, shares = _cut(self._targets, height, -1), _cut(self._shares, height, 0)
        self.cost = targets.size * (self.size * tiles.array.itemsize // 8 + 20 * sum(shape.sizes))
        blocks = max(min(self.cost // _BLOCK_COST, len(targets), _MOST_BLOCKS), 1)
        blocks, stride = 1 << blocks.bit_length() - 1, tiles.width if tiles.narrow else height
        ends = [block * len(targets) // blocks for block in range(blocks + 1)]
        self._blocks = [
            (terms[a * stride : b * stride], targets[a:b], shares[a:b]) for a, b in pairwise(ends)
        ]
        self._desk = _Desk(_REMEMBERED_VALUES // self.size + 1)

    @property
    def pass_bytes(self) -> int:
        """What a pass takes beside the terms."""
        room = self.shape.room_values(self.tiles.width, self._blocks[0][1].shape[1])
        return len(self._blocks) * (room * self.tiles.array.itemsize + 8 * self.size)

    def _room(self, block: int, height: int) -> "Room":
        rooms = self._desk.rooms
        if (block, height) not in rooms:
            rooms[block, height] = self.shape.room(self.tiles.width, height, self.tiles.array.dtype)
        return rooms[block, height]

    def _pass(
        self, blocks: list[_Block], points: np.ndarray, counting: bool, sloped: bool
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The losses and counts of the points and, if `sloped`, the gradient of the only one."""
        count, narrow = len(blocks), self.tiles.narrow
        losses = np.zeros((count, len(points)))
        counts = np.zeros((count, len(points), 2, self.classes * counting), np.int64)
        gradients = np.empty((count, self.size * sloped))
        rooms = [self._room(block, blocks[0][1].shape[1]) for block in range(count)]

        def score(block: int) -> None:
            (terms, targets, shares), lams = blocks[block], (0.0, 0.0) if block else self._lams
            results = losses[block], counts[block], gradients[block]
            self._kernel(rooms[block], terms, narrow, targets, shares, *lams, points, *results)

        if count == 1:
            score(0)
            return losses[0], counts[0], gradients[0]
        run_blocks(score, count)
        with np.errstate(all="ignore"):
            return losses.cumsum(0)[-1], counts.sum(0), gradients.sum(0)

    def values(self, points: np.ndarray, counting: bool = False) -> tuple[np.ndarray, np.ndarray]:
        passed = list(self._desk.passed)[-len(points) :]
        self._desk.passed.clear()
        if passed:
            known, losses, counts = map(np.concatenate, zip(*passed, strict=True))
            if np.array_equal(known, points):
                return losses, counts[..., : self.classes * counting]
        return self._pass(self._blocks, np.ascontiguousarray(points), counting, False)[:2]

    def gradient(self, point: np.ndarray) -> np.ndarray:
        points = point[None].copy()
        losses, counts, gradient = self._pass(self._blocks, points, True, True)
        self._desk.passed.append((points, losses, counts))
        if self.corners is not None:
            gradient = shrunk(gradient, self.corners * (point == 0))
        return gradient

    def batch_gradient(self, point: np.ndarray, rows: np.ndarray) -> np.ndarray:
        tiles, height = self.tiles, self._stretch
        padded = np.zeros(round_up(len(rows), height), np.intp)
        padded[: len(rows)] = rows
        shares = self._shares[padded] * (self.samples / len(rows))
        shares[len(rows) :] = 0
        if tiles.narrow:
            taken = tiles.by_row[padded, : tiles.width].reshape(-1, height, tiles.width)
            terms = np.ascontiguousarray(taken.swapaxes(1, 2)).reshape(-1, height)
        else:
            terms = tiles.by_row[padded[: round_up(len(rows), 4)]]
        block = terms, self._targets[padded].reshape(-1, height), shares.reshape(-1, height)
        return self._pass([block], point[None], False, True)[2]


def _cut(values: np.ndarray, height: int, padding: int) -> np.ndarray:
    """(tiles, height)"""
    out = aligned((round_up(len(values), height),), values.dtype)
    out[: len(values)], out[len(values) :] = values, padding
    return out.reshape(-1, height)
