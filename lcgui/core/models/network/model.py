"""A fitted network: each layer is Wx + b of the one before, with the activation in between."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from lcgui.core.base.errors import LcguiError
from lcgui.core.base.pacing import slices
from lcgui.core.base.tasks import Task, finish
from lcgui.core.data.grid import Grid, Regions
from lcgui.core.features.preprocess import Preprocessor, in_blocks, saved_array
from lcgui.core.features.terms import chosen_in
from lcgui.core.learning.checks import TOO_LARGE, require_two_features, saved_classes
from lcgui.core.learning.explanation import Explanation
from lcgui.core.learning.fitted import Cutoff, Layered, Measure, Model
from lcgui.core.learning.settings import Settings
from lcgui.core.linear.losses import SOFTMAX
from lcgui.core.linear.prepared import aligned
from lcgui.core.linear.regions import paint
from lcgui.core.models.network.explanation import explain_network
from lcgui.core.models.network.shape import NetworkShape

_SCORED_VALUES = 1 << 15
"""How many terms are made and scored at a time, so that they stay in cache."""
_DECIDED_SCORES = 1 << 23
_HEIGHT = 64


@dataclass(frozen=True, eq=False)
class NetworkModel(Layered):
    """A fitted network, with all of its weights in one vector."""

    shape: NetworkShape
    point: np.ndarray
    """Every weight and bias. The first layer's apply to what the preprocessor gives."""
    preprocessor: Preprocessor
    classes: np.ndarray
    cutoff: Cutoff | None = None

    shaded = True

    @property
    def measure(self) -> Measure:
        return "probability"

    @property
    def activation(self) -> str:
        return self.shape.activation

    def layers(self) -> list[tuple[np.ndarray, np.ndarray]]:
        return [(table[:, :-1], table[:, -1]) for table in self.shape.tables(self.point)]

    def sums(self, X: np.ndarray, layer: int) -> np.ndarray:
        shape = replace(self.shape, sizes=self.shape.sizes[: layer + 2])
        X = self.preprocessor.checked(X)
        sums = np.empty((len(X), shape.sizes[-1]))
        size = max(_SCORED_VALUES // (shape.sizes[0] + shape.sizes[-1]), _HEIGHT)

        def score(block: slice) -> None:
            last_layer_sums, rows = self._forward_pass(shape), np.arange(*block.indices(len(X)))
            for part in slices(len(rows), size):
                sums[block][part] = last_layer_sums(X, rows[part]).T

        finish(in_blocks(score, len(X), 16 * size))
        return sums

    def activate(self, sums: np.ndarray) -> np.ndarray:
        return np.tanh(sums) if self.activation == "tanh" else np.maximum(sums, 0)

    def _kernel_arguments(self, shape: NetworkShape) -> tuple[Any, np.ndarray, np.ndarray]:
        """Return one thread's scratch arrays, the point, and a tile for the terms."""
        width, point = shape.sizes[0], np.require(self.point, requirements=["C", "W"])
        return shape.scratch(width, _HEIGHT, float), point, aligned((width, _HEIGHT), float)

    def _forward_pass(self, shape: NetworkShape) -> Callable[[np.ndarray, np.ndarray], np.ndarray]:
        """Make one thread's function from rows of X to the last layer's (units, rows) sums."""
        from lcgui.core.kernels.network.passes import last_layer_sums

        width, (scratch, point, tile) = shape.sizes[0], self._kernel_arguments(shape)

        def sums(X: np.ndarray, rows: np.ndarray) -> np.ndarray:
            terms, out = np.empty((len(rows), width)), np.empty((shape.sizes[-1], len(rows)))
            self.preprocessor.write(X, rows, terms)
            if not last_layer_sums(scratch, point, terms, tile, out):
                raise LcguiError(TOO_LARGE)
            return out

        return sums

    def scores(self, X: np.ndarray) -> np.ndarray:
        return self.sums(X, len(self.shape.sizes) - 2)

    def predict(self, X: np.ndarray) -> np.ndarray:
        X = self.preprocessor.checked(X)
        blocks = slices(len(X) or 1, _DECIDED_SCORES // len(self.classes))
        return np.concatenate([self.predict_with_support(X[part])[0] for part in blocks])

    def predict_with_support(self, X: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        scores = self.scores(X)
        return self.apply_cutoff(self.classes[scores.argmax(1)], SOFTMAX.support(scores))

    def explain(self, point: np.ndarray, names: list[str], truth: int) -> Explanation:
        return explain_network(self, point, names, truth)

    def regions(self, grid: Grid, previous: tuple[Model, Regions] | None = None) -> Task[Regions]:
        require_two_features(self.preprocessor.features)
        drawn, tolerance = self, 0.0
        if (cutoff := self.cutoff) is not None:
            drawn = replace(self, point=self.shape.shifted(self.point, cutoff))
            tolerance = 1e-9 + cutoff.tolerance
        rows = partial(
            drawn._paint_plane if self.preprocessor.straight else drawn._paint_rows, tolerance
        )
        return (yield from paint(self, grid, rows, (), self.shape.size))

    def _paint_plane(
        self, tolerance: float, xs: np.ndarray, ys: np.ndarray, *out: np.ndarray
    ) -> int:
        """Paint a band if each term is one feature. Terms are then made once a row and column."""
        from lcgui.core.kernels.network.passes import paint_plane

        edges = np.zeros((len(xs) + len(ys), 2))
        edges[: len(xs), 0], edges[len(xs) :, 1] = xs, ys
        terms = np.empty_like(edges)
        self.preprocessor.write(edges, np.arange(len(edges)), terms)
        across, down = terms[: len(xs), 0].copy(), terms[len(xs) :, 1].copy()
        unsure = paint_plane(
            *self._kernel_arguments(self.shape), tolerance, self.classes, across, down, *out
        )
        if unsure < 0:
            raise LcguiError(TOO_LARGE)
        return unsure

    def _paint_rows(
        self,
        tolerance: float,
        xs: np.ndarray,
        ys: np.ndarray,
        codes: np.ndarray,
        shades: np.ndarray,
    ) -> int:
        from lcgui.core.kernels.network.passes import paint_scores

        last_layer_sums, unsure = self._forward_pass(self.shape), 0
        height = max(_SCORED_VALUES // (self.shape.sizes[0] + len(self.classes)) // len(xs), 1)
        points, rows = np.empty((height, len(xs), 2)), np.arange(height * len(xs))
        points[..., 0] = xs
        for part in slices(len(ys), height):
            points[: len(ys[part]), :, 1] = ys[part, None]
            scores = last_layer_sums(points.reshape(-1, 2), rows[: codes[part].size])
            out = codes[part].reshape(-1), shades[part].reshape(-1)
            unsure += paint_scores(scores, tolerance, self.classes, *out)
        return unsure

    def section(self, origin: np.ndarray, basis: np.ndarray) -> "NetworkModel | None":
        if not self.preprocessor.straight:
            return None
        first = self.shape.tables(self.point)[0]
        weights = first[:, :-1] / self.preprocessor.scale @ basis.T
        table = np.column_stack([weights, self.sums(origin[None], 0)[0]])
        point = np.concatenate([table.ravel(), self.point[first.size :]])
        shape = replace(self.shape, sizes=(2, *self.shape.sizes[1:]))
        return NetworkModel(shape, point, Preprocessor.plain(2), self.classes, self.cutoff)

    def arrays(self) -> dict[str, np.ndarray]:
        return {"layers": self.point, "classes": self.classes} | self.preprocessor.arrays()

    @classmethod
    def restore(cls, arrays: Mapping[str, np.ndarray], settings: Settings) -> "NetworkModel":
        """Rebuild a model from its `arrays`, and check them."""
        preprocessor = Preprocessor.restore(arrays, settings.degree, chosen_in(settings.terms))
        classes = saved_classes(arrays)
        shape = NetworkShape(
            (preprocessor.terms, *settings.hidden, len(classes)), settings.activation
        )
        return cls(shape, saved_array(arrays, "layers", (shape.size,)), preprocessor, classes)
