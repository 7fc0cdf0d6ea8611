"""A network's objective: the weighted mean of the softmax losses, plus the penalty."""

import threading
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from lcgui.core.base.threads import run_blocks
from lcgui.core.kernels.linear.updates import UpdateRule, move
from lcgui.core.kernels.network.passes import DescentSteps, PassScratch, score_points
from lcgui.core.kernels.vector.products import TILE_COLUMNS
from lcgui.core.learning.descent.l1_projection import soft_threshold
from lcgui.core.learning.descent.stepping import Iterations, SolverContext, Stepper
from lcgui.core.linear.prepared import Tiles, aligned, lanes, round_up
from lcgui.core.models.network.shape import NetworkShape

_BLOCK_COST = 1 << 22
_MOST_BLOCKS = 8
_Block = tuple[np.ndarray, np.ndarray, np.ndarray]
"""Terms, targets and shares, as the kernel takes them."""


class _NetworkScratch(threading.local):
    """One thread's scratch arrays. One thread may replay a run while another trains it."""

    def __init__(self) -> None:
        self.arrays: dict[tuple[int, int], PassScratch] = {}


class NetworkObjective:
    """A network's objective over some samples: a `BatchedObjective` and a `SteppingObjective`."""

    def __init__(
        self,
        shape: NetworkShape,
        tiles: Tiles,
        targets: np.ndarray,
        shares: np.ndarray,
        lam: float,
        l1: bool = False,
    ) -> None:
        """Make the objective. With `l1` the penalty is L1.

        `targets` and `shares` are padded, as `LinearObjective` has them.
        """
        self.shape, self.tiles = shape, tiles
        self._lams = (0.0, lam) if l1 else (lam, 0.0)
        rows = (np.tile([lam] * inputs + [0.0], units) for inputs, units in pairwise(shape.sizes))
        self.l1_strengths = np.concatenate(list(rows)) if l1 else None
        self.size, self.classes, self.samples = shape.size, shape.sizes[-1], tiles.samples
        self._row_multiple = TILE_COLUMNS * lanes(tiles.array.dtype)
        self._targets, self._shares = targets.ravel(), shares.ravel()
        height = tiles.height if tiles.narrow else self._row_multiple
        terms = tiles.array.reshape(-1, tiles.array.shape[2])
        targets, shares = _cut(self._targets, height, -1), _cut(self._shares, height, 0)
        self.cost = targets.size * (self.size * tiles.array.itemsize // 8 + 20 * sum(shape.sizes))
        blocks = max(min(self.cost // _BLOCK_COST, len(targets), _MOST_BLOCKS), 1)
        blocks, stride = 1 << blocks.bit_length() - 1, tiles.width if tiles.narrow else height
        ends = [block * len(targets) // blocks for block in range(blocks + 1)]
        self._blocks = [
            (terms[a * stride : b * stride], targets[a:b], shares[a:b]) for a, b in pairwise(ends)
        ]
        self._scratch = _NetworkScratch()
        self._no_moves = DescentSteps(UpdateRule(0.0, 0.0), np.empty((0, 0)), np.empty(0), 0)

    @property
    def pass_bytes(self) -> int:
        """The memory that a pass needs, besides the terms."""
        scratch = self.shape.scratch_values(self.tiles.width, self._blocks[0][1].shape[1])
        return len(self._blocks) * (scratch * self.tiles.array.itemsize + 8 * self.size)

    def _scratch_for(self, block: int, height: int) -> PassScratch:
        arrays = self._scratch.arrays
        if (block, height) not in arrays:
            arrays[block, height] = self.shape.scratch(
                self.tiles.width, height, self.tiles.array.dtype
            )
        return arrays[block, height]

    def _pass(
        self, blocks: list[_Block], points: np.ndarray, counting: bool, with_gradient: bool
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Return the points' losses and counts and, `with_gradient`, the only point's gradient."""
        count, narrow = len(blocks), self.tiles.narrow
        losses = np.zeros((count, len(points)))
        counts = np.zeros((count, len(points), 2, self.classes * counting), np.int64)
        gradients = np.empty((count, self.size * with_gradient))
        arrays = [self._scratch_for(block, blocks[0][1].shape[1]) for block in range(count)]

        def score(block: int) -> None:
            (terms, targets, shares), lams = blocks[block], (0.0, 0.0) if block else self._lams
            results = losses[block], counts[block], gradients[block], self._no_moves
            score_points(arrays[block], terms, narrow, targets, shares, *lams, points, *results)

        if count == 1:
            score(0)
            return losses[0], counts[0], gradients[0]
        run_blocks(score, count)
        with np.errstate(all="ignore"):
            return losses.cumsum(0)[-1], counts.sum(0), gradients.sum(0)

    def values(self, points: np.ndarray, counting: bool = False) -> tuple[np.ndarray, np.ndarray]:
        return self._pass(self._blocks, np.ascontiguousarray(points), counting, False)[:2]

    def gradient(self, point: np.ndarray) -> np.ndarray:
        gradient = self._pass(self._blocks, np.array([point]), False, True)[2]
        if self.l1_strengths is None:
            return gradient
        return soft_threshold(gradient, self.l1_strengths * (point == 0))

    def stepper(
        self,
        context: SolverContext,
        state: np.ndarray,
        iteration: int,
        counting: bool,
        rule: UpdateRule,
    ) -> Stepper:
        return _NetworkStepper(self, context, state, iteration, counting, rule)

    def descend(self, point: np.ndarray, moves: DescentSteps, counting: bool) -> Iterations:
        """Take some steps, with one pass for each. `point` is updated in place."""
        count = len(moves.steps)
        points, losses = np.empty((count + 1, self.size)), np.zeros(count)
        counts = np.zeros((count, 2, self.classes * counting), np.int64)
        if len(self._blocks) == 1:  # all the steps run in one call of the kernel
            (terms, targets, shares), points[0] = self._blocks[0], point
            data = self._scratch_for(0, targets.shape[1]), terms, self.tiles.narrow, targets, shares
            score_points(*data, *self._lams, points, losses, counts, np.empty(self.size), moves)
            point[:] = points[-1]
        else:
            for at, step in enumerate(moves.steps.tolist()):
                points[at] = point
                (losses[at],), (counts[at],), gradient = self._pass(
                    self._blocks, point[None], counting, True
                )
                move(moves.rule, point, gradient, moves.memory, step, moves.iteration + at)
        return Iterations(points[:-1], losses, counts)

    def batch_gradient(self, point: np.ndarray, rows: np.ndarray) -> np.ndarray:
        tiles, height = self.tiles, self._row_multiple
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


@dataclass(eq=False)
class _NetworkStepper(Stepper):
    """Runs BGD, momentum or Adam on a network, in its kernels."""

    objective: NetworkObjective
    context: SolverContext
    arrays: np.ndarray
    iteration: int
    counting: bool
    rule: UpdateRule

    def advance(self, count: int) -> Iterations:
        steps = self.context.steps(self.iteration, count)
        moves = DescentSteps(self.rule, self.arrays[1:], steps, self.iteration)
        self.iteration += count
        return self.objective.descend(self.arrays[0], moves, self.counting)

    def state(self) -> Sequence[np.ndarray]:
        return (self.arrays,) if len(self.arrays) > 1 else ()


def _cut(values: np.ndarray, height: int, padding: int) -> np.ndarray:
    """Pad values and reshape them to (tiles, height)."""
    out = aligned((round_up(len(values), height),), values.dtype)
    out[: len(values)], out[len(values) :] = values, padding
    return out.reshape(-1, height)
