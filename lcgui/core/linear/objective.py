"""A linear model's objective: the weighted mean of the sample losses, plus the penalty.

A point is a flat vector that holds, for each row of scores, its weights and then its bias.
"""

from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from lcgui.core.base.threads import run_blocks
from lcgui.core.linear.losses import Loss
from lcgui.core.linear.prepared import Tiles, aligned

if TYPE_CHECKING:
    from lcgui.core.kernels.linear.gradient_descent import SgdInputs
    from lcgui.core.kernels.linear.objective import PassInputs

_BLOCK_COST = 1 << 20
"""The least work that is worth handing to another thread: about a tenth of a millisecond."""
MOST_BLOCKS = 16
_SCORES_TOGETHER = 20


def pass_cost(samples: int, row_bytes: int, rows: int) -> int:
    """Estimate the work of one pass, in units of a tenth of a nanosecond."""
    return samples * (row_bytes * (3 + rows) // 16 + 15 * rows)


class LinearObjective:
    """A linear model's objective over some samples. It is a `CompiledObjective`."""

    def __init__(
        self,
        tiles: Tiles,
        loss: Loss,
        classes: int,
        targets: np.ndarray,
        weights: np.ndarray | None,
        lam: float | np.ndarray,
        l1: bool = False,
    ) -> None:
        """Make the objective. With `l1` the penalty is L1, and `lam` may differ from term to term.

        `targets` counts classes from 0, and is `classes` for one that the model does not know.
        """
        self.tiles, self.loss, self.classes, self.lam = tiles, loss, classes, lam
        self.rows, self.l1 = loss.rows(classes), l1
        self.targets = tiles.padded(targets, np.int32, -1)
        shares = (targets < classes) * (1.0 if weights is None else weights / weights.max())
        self.shares = tiles.padded(shares / (shares.sum() or np.nan), np.float64, 0)
        penalty = np.zeros((self.rows, tiles.terms + 1))
        penalty[:, :-1] = lam
        self.penalty = penalty.ravel()
        self.size = self.model_size = len(self.penalty)
        self._order = range(self.blocks)

    @cached_property
    def cost(self) -> int:
        row_bytes = self.tiles.width * self.tiles.array.itemsize
        return pass_cost(self.targets.size, row_bytes, self.rows)

    @cached_property
    def blocks(self) -> int:
        """The number of parts in a pass. It is a power of two, which most machines share evenly."""
        most = min(self.cost // _BLOCK_COST, self.tiles.samples // 32, len(self.targets))
        return 1 << min(max(most, 1), MOST_BLOCKS).bit_length() - 1

    @property
    def is_large(self) -> bool:
        return self.blocks > 1

    @property
    def curvatures(self) -> np.ndarray:
        return self.loss.curvature + self.penalty * (not self.l1)

    @property
    def tolerance(self) -> float:
        return 1e-7 if self.tiles.array.dtype == np.float32 else 1e-10

    def shuffled(self, batch: int, seed: int) -> "SgdInputs":
        """Allocate the arrays of SGD's kernel, which takes one lambda for all terms."""
        from lcgui.core.kernels.linear.gradient_descent import SgdInputs

        terms, samples, rows = self.tiles.by_row, self.tiles.samples, self.rows
        batch = min(batch, samples)
        weights = aligned((rows, terms.shape[1]), terms.dtype)
        return SgdInputs(
            terms,
            self.targets.ravel(),
            self.shares.ravel(),
            self.loss.code,
            float(self.lam),
            self.l1,
            batch,
            seed,
            order=np.zeros(samples, np.uint32),
            weights=weights,
            sums=aligned(weights.shape, terms.dtype) if self.l1 else weights,
            column=np.empty((rows, 1), terms.dtype),
            bias=np.empty(rows),
            slopes=np.empty((batch, rows)),
        )

    def job(self, points: np.ndarray, counting: bool, gradient: bool) -> "PassInputs":
        """Allocate the kernel's arrays for passes over (points, size), and pack the points."""
        from lcgui.core.kernels.linear.objective import PassInputs, pack

        tiles, blocks, rows, count = self.tiles, self.blocks, self.rows, len(points)
        dtype, together = tiles.array.dtype, min(max(_SCORES_TOGETHER // rows, 1), count)
        job = PassInputs(
            tiles.array,
            tiles.narrow,
            self.targets,
            self.shares,
            self.loss.code,
            np.zeros(1),
            rows,
            self.penalty,
            self.l1,
            weights=aligned((count * rows, tiles.width), dtype),
            bias=np.empty(count * rows),
            penalty_values=np.empty(count),
            scores=aligned((blocks, together * rows, tiles.height), dtype),
            spare=aligned((blocks, 3, tiles.height), np.float64),
            losses=np.empty((blocks, count)),
            rounding_sums=np.empty((2, blocks)),
            counts=np.empty((blocks, count, 2, self.classes * counting), np.int64),
            slopes=aligned((blocks, rows * gradient, tiles.width), dtype),
            bias_slopes=np.empty((blocks, rows)),
        )
        pack(job, points)
        return job

    def score(self, job: "PassInputs") -> None:
        """Make one pass, shared among the cores. It starts with the blocks still in cache."""
        from lcgui.core.kernels.linear.objective import score_block

        order = self._order
        self._order = order[::-1]
        run_blocks(lambda place: score_block(job, order[place]), len(order))

    def values(self, points: np.ndarray, counting: bool = False) -> tuple[np.ndarray, np.ndarray]:
        job = self.job(points, counting, gradient=False)
        self.score(job)
        with np.errstate(all="ignore"):
            return job.losses.cumsum(0)[-1] + job.penalty_values, job.counts.sum(0)

    def gradient(self, point: np.ndarray) -> np.ndarray:
        from lcgui.core.kernels.linear.objective import gather

        job = self.job(point[None], counting=False, gradient=True)
        self.score(job)
        gradient = np.empty(self.size)
        gather(job, point, gradient, np.empty((2, 0), np.int64))
        return gradient
