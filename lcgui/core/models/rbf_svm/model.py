"""A fitted SVM with an RBF kernel. More than two classes have a score for each pair, and vote."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import pairwise

import numpy as np

from lcgui.core.base import threads
from lcgui.core.base.errors import LcguiError
from lcgui.core.base.tasks import Task, finish
from lcgui.core.data.grid import Bounds, Grid, Regions
from lcgui.core.features.preprocess import BLOCK_VALUES, Preprocessor, in_blocks, saved_array
from lcgui.core.learning.checks import TOO_LARGE, require_two_features, saved_classes
from lcgui.core.learning.explanation import (
    SUPPORT_VECTORS,
    Explanation,
    ExplanationTable,
    Marks,
    Neighbourhood,
    number,
    product,
)
from lcgui.core.learning.fitted import Cutoff, Model
from lcgui.core.linear.regions import paint

_MOST_LISTED = 8
_FARTHEST = 230
"""The largest power of 1/e in a kernel. Products of smaller numbers would be very slow."""


def kernel(X: np.ndarray, vectors: np.ndarray, gamma: float) -> np.ndarray:
    """Return (len(X), len(vectors)) exp(-gamma × distance²)."""
    with np.errstate(all="ignore"):
        squares = X @ vectors.T
        squares *= -2
        squares += np.einsum("ij,ij->i", X, X)[:, None]
        squares += np.einsum("ij,ij->i", vectors, vectors)
        return _decay(squares, gamma)


def _decay(squares: np.ndarray, gamma: float) -> np.ndarray:
    squares *= -gamma
    return np.exp(squares.clip(-_FARTHEST, 0, out=squares), out=squares)


@dataclass(frozen=True, eq=False)
class KernelModel(Model):
    vectors: np.ndarray
    """(vectors, features) the support vectors as the preprocessor gives them, class by class."""
    starts: np.ndarray
    """(classes + 1,) where each class's vectors start."""
    weights: np.ndarray
    """(classes - 1, vectors) each vector's weight in the pair with each of the other classes."""
    bias: np.ndarray
    """(pairs,) for (0, 1), (0, 2) and so on. A pair's score is positive for its first class."""
    gamma: float
    preprocessor: Preprocessor
    classes: np.ndarray
    rows: np.ndarray | None = None
    """Each vector's row in the data, if it was trained here."""
    breaks_ties: bool = True
    cutoff: Cutoff | None = None

    shaded = True
    shade_title = "score against the closest other class"

    @cached_property
    def _blocks(self) -> list[slice]:
        return [slice(*ends) for ends in pairwise(self.starts.tolist())]

    @property
    def summary(self) -> str:
        return f"{len(self.vectors):,} of the training samples are support vectors."

    def _vote(self, parts: np.ndarray, bias: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        from lcgui.core.kernels.svm.pairs import vote

        scores, lines = np.empty((len(parts), parts.shape[2])), np.empty((4, parts.shape[2]))
        vote(parts, bias, float(self.breaks_ties), scores, lines)
        return scores, lines

    def scores(self, X: np.ndarray) -> np.ndarray:
        X, count = self.preprocessor.checked(X), len(self.classes)
        scores = np.empty((len(X), count))

        def score(part: slice) -> None:
            near = kernel(self.preprocessor.apply(X[part]), self.vectors, self.gamma).T
            parts = np.array([self.weights[:, block] @ near[block] for block in self._blocks])
            if not np.isfinite(parts).all():
                raise LcguiError(TOO_LARGE)
            scores[part] = self._vote(parts, self.bias)[0].T

        size = max(BLOCK_VALUES // max(len(self.vectors), count**2, X.shape[1]), 1)
        with threads.serial_blas():
            finish(in_blocks(score, len(X), size))
        return scores

    def predict_with_support(self, X: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        scores = self.scores(X)
        # Of two classes, scikit-learn gives a score of exactly 0 to the later.
        winners = scores.argmax(1) if len(self.classes) > 2 else 1 * (scores[:, 1] >= 0)
        return self.apply_cutoff(self.classes[winners], scores)

    def _pair(self, first: int, second: int) -> tuple[np.ndarray, float]:
        """Return every vector's weight, and the bias, for one class against another."""
        i, j, count = min(first, second), max(first, second), len(self.classes)
        weights, sign = np.zeros(len(self.vectors)), 1 if first < second else -1
        for own, row in ((i, j - 1), (j, i)):
            weights[self._blocks[own]] = sign * self.weights[row, self._blocks[own]]
        return weights, sign * self.bias[i * (2 * count - i - 1) // 2 + j - i - 1]

    def pair_scores(self, X: np.ndarray, first: int, second: int) -> np.ndarray:
        weights, bias = self._pair(first, second)
        return kernel(self.preprocessor.apply(X), self.vectors, self.gamma) @ weights + bias

    def regions(self, grid: Grid, previous: tuple[Model, Regions] | None = None) -> Task[Regions]:
        """The kernel is a factor in x times one in y, so a grid's scores are a matrix product."""
        require_two_features(self.preprocessor.features)
        bias, count = self.bias, len(self.classes)
        if cutoff := self.cutoff:
            bias = bias + cutoff.level * (1 if cutoff.place else -1)
        error = len(self.vectors) + 16 * self.gamma * (self.vectors**2).sum(1).max() + _FARTHEST
        slack = 1e-15 * count * (error * np.abs(self.weights).sum(1).max() + np.abs(bias).max() + 1)
        rows = partial(self._paint_rows, self._factors(grid.xs, 0), bias, slack)
        cost = min(len(self.vectors) * (count - 1) // 16, 256) + 16 * count**2
        with threads.serial_blas():
            return (yield from paint(self, grid, rows, (), cost))

    def _factors(self, centres: np.ndarray, axis: int) -> np.ndarray:
        """Return (vectors, pixels) the kernel's factor along one axis."""
        scaling = self.preprocessor
        with np.errstate(over="ignore"):
            places = (centres - scaling.mean[axis]) * (1 / scaling.scale[axis])
            return _decay((self.vectors[:, axis, None] - places) ** 2, self.gamma)

    def _paint_rows(
        self, across: np.ndarray, bias: np.ndarray, slack: float, xs: np.ndarray, ys: np.ndarray,
        codes: np.ndarray, shades: np.ndarray,
    ) -> int:  # fmt: skip
        from lcgui.core.kernels.svm.pairs import paint_votes

        count, down = len(self.classes), self._factors(ys, 1).T
        parts = np.empty((count, (count - 1) * len(ys), len(xs)))
        for own, block in enumerate(self._blocks):
            weighted = self.weights[:, None, block] * down[:, block]
            np.matmul(weighted.reshape(parts.shape[1], -1), across[block], out=parts[own])
        voted = self._vote(parts.reshape(count, count - 1, -1), bias)
        out = np.empty((3, codes.size)), codes.reshape(-1), shades.reshape(-1)
        return paint_votes(*voted, slack, self.classes, *out)

    def marks(self, bounds: Bounds, tree: int | None) -> Marks:
        margins = self.cutoff is None
        key = SUPPORT_VECTORS + "; thick curves: the margins" * margins
        return Marks(support_vectors=self.rows, margins=margins, key=key)

    def explain(self, point: np.ndarray, names: list[str], truth: int) -> Explanation:
        plain, codes = super().explain(point, names, truth), self.classes.tolist()
        winner = codes.index(plain.predicted)
        with np.errstate(over="ignore"):
            offsets = self.preprocessor.apply(point[None]) - self.vectors
            powers = self.gamma * (offsets**2).sum(1)
        near = np.exp(-powers) * (powers < _FARTHEST)
        pairs = {at: self._pair(winner, at) for at in range(len(codes)) if at != winner}
        rival = min(pairs, key=lambda at: near @ pairs[at][0] + pairs[at][1])
        weights, bias = pairs[rival]
        parts, count = weights * near, np.count_nonzero(weights)
        order = np.lexsort((powers, -np.abs(parts), weights == 0))[: min(count, _MOST_LISTED)]
        owners = self.classes[self.starts.searchsorted(order, "right") - 1]
        rows = [
            (names[code], product(weights[at], near[at]))
            for code, at in zip(owners.tolist(), order, strict=True)
        ]
        if rest := count - len(order):
            rows.append((f"the other {rest:,}", number(np.delete(parts, order).sum())))
        rows += [("bias", number(bias)), ("sum", number(parts.sum() + bias))]
        header = "support vector", "weight × kernel"
        table = ExplanationTable(header, rows, owners.tolist(), (len(rows) - 1,))
        story = (
            f"The sum is the score for {names[plain.predicted]} against {names[codes[rival]]}. "
            f"Each kernel is exp(−{self.gamma:.4g} × distance²)"
            + ", on standardised features"
            * bool((self.preprocessor.scale != 1).any())
        )
        around = None
        if len(point) == 2:
            scale, mean = self.preprocessor.scale, self.preprocessor.mean
            reach = scale * (np.log(2) / self.gamma) ** 0.5
            around = Neighbourhood(self.vectors[order] * scale + mean, owners, reach, "l2")
            story += ", which is 0.5 on the ring"
        if len(codes) == 2:
            story, tables = f"{story}. {plain.story * bool(self.cutoff)}".strip(), (table,)
            return replace(plain, story=story, tables=tables, neighbourhood=around)
        story += (
            ". A class's own score is the pairs that it wins, plus a fraction that breaks ties."
        )
        wins = sum(near @ weights + bias > 0 for weights, bias in pairs.values())
        verdict = f"{names[plain.predicted]} wins {wins} of its {len(pairs)} pairs"
        return Explanation(point, plain.predicted, verdict, story, (table, *plain.tables), around)

    def arrays(self) -> dict[str, np.ndarray]:
        names = "vectors", "starts", "weights", "bias", "classes"
        own = {name: getattr(self, name) for name in names} | {"gamma": np.array([self.gamma])}
        return own | self.preprocessor.arrays()

    @classmethod
    def restore(cls, arrays: Mapping[str, np.ndarray]) -> "KernelModel":
        """Rebuild a model from its `arrays`, and check them."""
        scaling, classes = Preprocessor.restore(arrays), saved_classes(arrays)
        vectors, count = saved_array(arrays, "vectors", (None, scaling.terms)), len(classes)
        starts, (gamma,) = (
            saved_array(arrays, "starts", (count + 1,)),
            saved_array(arrays, "gamma", (1,)),
        )
        if starts[0] or starts[-1] != len(vectors) or np.diff(starts).min() < 0 or gamma <= 0:
            raise LcguiError("The saved model is damaged: its 'vectors' do not fit its classes.")
        weights = saved_array(arrays, "weights", (count - 1, len(vectors)))
        bias = saved_array(arrays, "bias", (count * (count - 1) // 2,))
        return cls(vectors, starts.astype(int), weights, bias, float(gamma), scaling, classes)
