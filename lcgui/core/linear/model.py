"""A fitted linear model: scores are Wx + b, where x holds a sample's terms."""

from collections.abc import Mapping
from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from lcgui.core.base.errors import LcguiError
from lcgui.core.base.pacing import slices
from lcgui.core.base.tasks import Task, finish
from lcgui.core.data.grid import Grid, Regions
from lcgui.core.features.preprocess import Preprocessor, in_blocks, saved_array
from lcgui.core.features.terms import captions, chosen_in
from lcgui.core.learning.checks import TOO_LARGE, saved_classes
from lcgui.core.learning.explanation import Explanation, number
from lcgui.core.learning.fitted import Cutoff, Editable, Measure, Model
from lcgui.core.learning.settings import Settings
from lcgui.core.linear.explanation import explain_linear
from lcgui.core.linear.losses import SOFTMAX, Loss
from lcgui.core.linear.prepared import aligned, lanes, round_up
from lcgui.core.linear.regions import factors, paint

_SCORED_VALUES = 1 << 14
"""How many terms are made and scored at a time, so that they stay in cache."""
_DECIDED_SCORES = 1 << 23
_TIE = 1e-30
"""A tiny offset that makes a score exactly at the threshold positive, as with zero weights."""


class LossParts(NamedTuple):
    """The two parts that add up to the objective."""

    data: float
    """The weighted mean of the sample losses."""
    penalty: float


@dataclass(frozen=True, eq=False)
class LinearModel(Editable):
    """A model whose scores are Wx + b."""

    weights: np.ndarray
    """(rows, terms) W, with a row for each class.

    Two-class logistic has one, for the later class.
    """
    bias: np.ndarray
    """(rows,) b. Like the weights, it applies to the terms as the preprocessor gives them."""
    preprocessor: Preprocessor
    classes: np.ndarray
    loss: Loss
    cutoff: Cutoff | None = None

    def __getstate__(self) -> dict[str, Any]:
        """Pickle only the fields.

        `_laid_out` is padded for this processor, and unsafe on another.
        """
        return {field.name: getattr(self, field.name) for field in fields(self)}

    def __setstate__(self, state: dict[str, Any]) -> None:
        """Restore only the fields, and drop whatever else a pickle holds."""
        vars(self).update({x.name: state[x.name] for x in fields(self) if x.name in state})

    @cached_property
    def coef(self) -> np.ndarray:
        """(rows, terms) the weights in the units of the input."""
        return self.weights / self.preprocessor.scale

    @cached_property
    def intercept(self) -> np.ndarray:
        """(rows,) the bias in the units of the input."""
        return self.bias - (self.coef * self.preprocessor.mean).sum(1)

    def with_input_weights(self, coef: np.ndarray, intercept: np.ndarray) -> "LinearModel":
        """Return the model with this `coef` and `intercept`."""
        coef, intercept = np.asarray(coef, np.float64), np.asarray(intercept, np.float64)
        if (coef.shape, intercept.shape) != (self.weights.shape, self.bias.shape):
            rows, terms = self.weights.shape
            raise LcguiError(f"This model takes {rows} × {terms:,} weights and {rows} biases.")
        with np.errstate(all="ignore"):
            weights = coef * self.preprocessor.scale
            bias = intercept + (coef * self.preprocessor.mean).sum(1)
        if not ((abs(weights) < 1e100).all() and (abs(bias) < 1e100).all()):
            raise LcguiError("The weights must be numbers, and these are missing or too large.")
        return replace(self, weights=weights, bias=bias)

    def scores(self, X: np.ndarray, rows: np.ndarray | None = None) -> np.ndarray:
        """Return (samples, rows of W) Wx + b, for all of X or some of its rows."""
        from lcgui.core.kernels.linear.objective import score_samples
        from lcgui.core.kernels.vector.products import TILE_COLUMNS

        X = self.preprocessor.checked(X)
        chosen = np.arange(len(X)) if rows is None else rows
        (across, weights), scores = self._laid_out, np.empty((len(chosen), len(self.bias)))
        size = round_up(_SCORED_VALUES // max(weights.shape) + 1, TILE_COLUMNS)

        def score(block: slice) -> None:
            wanted, results = chosen[block], scores[block]
            height = min(size, round_up(len(wanted), TILE_COLUMNS))
            terms = aligned((height, len(weights) if across else weights.shape[1]), np.float64)
            scratch = aligned(
                (height, weights.shape[1]) if across else (len(weights), height), float
            )
            for start in range(0, len(wanted), size):
                part = slice(start, start + size)
                self.preprocessor.write(X, wanted[part], terms)
                if not score_samples(across, weights, self.bias, terms, scratch, results[part]):
                    raise LcguiError(TOO_LARGE)

        finish(in_blocks(score, len(chosen), 16 * size))
        return scores

    @cached_property
    def _laid_out(self) -> tuple[bool, np.ndarray]:
        """Whether W is transposed for the kernel, and W padded to whole vectors."""
        across = self.weights.shape[1] < 8 * len(self.weights)
        weights = self.weights.T if across else self.weights
        padded = aligned((len(weights), round_up(weights.shape[1], lanes(np.float64))), np.float64)
        padded[:, : weights.shape[1]] = weights
        return across, padded

    def partial_scores(self, X: np.ndarray, features: np.ndarray) -> np.ndarray:
        centred = np.nan_to_num(X[:, features] - self.preprocessor.fill[features])
        return centred @ self.coef[:, features].T

    def decide(self, scores: np.ndarray) -> np.ndarray:
        """Return (samples,) codes from `scores`. A tie goes to the earlier class."""
        if self.cutoff is not None:
            return self.apply_cutoff(self.classes, self.loss.support(scores))[0]
        return self.classes.take(scores[:, 0] > 0 if len(self.bias) == 1 else scores.argmax(1))

    @property
    def measure(self) -> Measure:
        return self.loss.measure

    @property
    def margin(self) -> float | None:
        return None if self.loss.smooth else 1.0

    def templates(self) -> tuple[list[int], np.ndarray]:
        return self.row_codes, self.weights

    def explain(self, point: np.ndarray, names: list[str], truth: int) -> Explanation:
        preprocessor = self.preprocessor
        if not preprocessor.chosen:
            return explain_linear(self, self.loss, point, names, truth)
        (values,) = preprocessor.unscaled().apply(point[None])
        on_terms = replace(
            self, preprocessor=Preprocessor(0 * values, preprocessor.mean, preprocessor.scale)
        )
        explanation = on_terms.explain(values, names, truth)
        seen = zip(captions(preprocessor.chosen), map(number, values), strict=True)
        story = f"The model's features are {', '.join(map(' = '.join, seen))}. {explanation.story}"
        return replace(explanation, point=point, story=story)

    def predict(self, X: np.ndarray) -> np.ndarray:
        X = self.preprocessor.checked(X)
        blocks = slices(len(X) or 1, _DECIDED_SCORES // len(self.bias))
        return np.concatenate([self.decide(self.scores(X[part])) for part in blocks])

    def predict_with_support(self, X: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        scores = self.scores(X)
        return self.decide(scores), self.loss.support(scores)

    def sample_losses(self, X: np.ndarray, codes: np.ndarray) -> np.ndarray:
        targets = class_numbers(self.classes, codes)
        losses = self.loss.of_samples(self.scores(X), targets)
        return np.where(targets < len(self.classes), losses, np.nan)

    def objective(
        self, X: np.ndarray, codes: np.ndarray, lam: float, weights: np.ndarray | None = None
    ) -> float:
        """Return the weighted mean of the sample losses, plus the L2 penalty."""
        return sum(self.loss_parts(X, codes, Settings(lam=lam), weights))

    def loss_parts(
        self,
        X: np.ndarray,
        codes: np.ndarray,
        settings: Settings,
        weights: np.ndarray | None = None,
    ) -> LossParts:
        """Return the data loss and the penalty.

        The penalty is on the weights as they are trained.
        """
        data = np.average(self.sample_losses(X, codes), weights=weights)
        penalties = abs(self.weights) if settings.penalty == "l1" else self.weights**2 / 2
        return LossParts(float(data), float(settings.lam * penalties.sum()))

    def regions(self, grid: Grid, previous: tuple[Model, Regions] | None = None) -> Task[Regions]:
        from lcgui.core.kernels.linear.regions import linear_rows

        drawn, tolerance = self, 0.0
        if (cutoff := self.cutoff) is not None:
            points = shifted(np.column_stack([self.weights, self.bias]), self.loss, cutoff)
            drawn = replace(self, weights=points[:, :-1], bias=points[:, -1])
            if self.loss.smooth:
                tolerance = cutoff.tolerance
        table, curved, slack = factors(drawn, grid)
        code = self.loss.code
        if len(table) == 1:  # a sigmoid is the softmax of 0 and the score
            table, curved = (np.concatenate([np.zeros_like(x), x]) for x in (table, curved))
            code = SOFTMAX.code
        inputs = (code, table, curved, 2 * slack.max() + tolerance, self.classes)
        return (yield from paint(self, grid, linear_rows, inputs, table.size + curved.size))

    def section(self, origin: np.ndarray, basis: np.ndarray) -> "LinearModel | None":
        if not self.preprocessor.straight:
            return None
        bias = self.scores(origin[None])[0]
        return LinearModel(
            self.coef @ basis.T, bias, Preprocessor.plain(2), self.classes, self.loss, self.cutoff
        )

    def arrays(self) -> dict[str, np.ndarray]:
        own = {"weights": self.weights, "bias": self.bias, "classes": self.classes}
        return own | self.preprocessor.arrays()

    @classmethod
    def restore(
        cls, loss: Loss, arrays: Mapping[str, np.ndarray], settings: Settings
    ) -> "LinearModel":
        """Rebuild a model from its `arrays`, and check them."""
        preprocessor = Preprocessor.restore(arrays, settings.degree, chosen_in(settings.terms))
        classes = saved_classes(arrays)
        rows = loss.rows(len(classes))
        weights = saved_array(arrays, "weights", (rows, preprocessor.terms))
        return cls(weights, saved_array(arrays, "bias", (rows,)), preprocessor, classes, loss)


def shifted(tables: np.ndarray, loss: Loss, cutoff: Cutoff) -> np.ndarray:
    """Shift (..., rows, weights and bias), so that the highest score decides as the cutoff does."""
    tables, place, level = tables.copy(), cutoff.place, cutoff.level
    if not loss.smooth:
        tables[..., 1 - place, :] = 0
        tables[..., 1 - place, -1] = level - _TIE
        return tables
    with np.errstate(divide="ignore"):
        log_odds = np.clip(np.log(level) - np.log1p(-level), -1e30, 37) - _TIE
    if tables.shape[-2] == 1:
        tables[..., 0, -1] -= log_odds if place else -log_odds
    else:
        tables[..., place, -1] -= log_odds
    return tables


def class_numbers(classes: np.ndarray, codes: np.ndarray) -> np.ndarray:
    """Return each code's index among `classes`, or `len(classes)` if it is not among them."""
    places = np.full(classes[-1] + 2, len(classes), np.int32)
    places[classes] = np.arange(len(classes))
    return places[np.minimum(codes, classes[-1] + 1)]
