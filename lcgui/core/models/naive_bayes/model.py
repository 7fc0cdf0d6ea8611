"""A fitted naive Bayes. Its scores are the logarithms of the prior times the likelihoods.

A *term* is a measured feature, which has a bell curve; a count; or one category of a feature.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np

from lcgui.core.base.errors import LcguiError
from lcgui.core.base.tasks import Task, finish
from lcgui.core.base.words import counted, shortened
from lcgui.core.data.dataset import is_yes_or_no
from lcgui.core.data.grid import Bounds, Grid, Regions
from lcgui.core.features.preprocess import BLOCK_VALUES, Preprocessor, in_blocks, saved_array
from lcgui.core.learning.checks import TOO_LARGE, require_two_features, saved_classes
from lcgui.core.learning.explanation import FILLED, Explanation, ExplanationTable, Marks
from lcgui.core.learning.fitted import Additive, Cutoff, Measure, Model
from lcgui.core.linear.losses import SOFTMAX
from lcgui.core.linear.regions import paint

MEASURED, COUNT = -1, -2
_MOST_FEATURES, _MOST_CLASSES = 12, 3


def _exp_text(logarithm: float) -> str:
    """Write exp(logarithm) with four digits, however small it is."""
    if abs(logarithm) < 9:
        return f"{np.exp(logarithm):.4g}"
    if logarithm < -700:
        return "almost 0"
    power, rest = divmod(logarithm / np.log(10), 1)
    return f"{10**rest:.4g}e{power:.0f}".replace("-", "−")


@dataclass(frozen=True, eq=False)
class BayesModel(Additive):
    features: np.ndarray
    """(terms,) each term's feature."""
    kinds: np.ndarray
    """(terms,) `MEASURED`, `COUNT`, or the feature's value for a category."""
    centres: np.ndarray
    """(classes, terms) a measured feature's mean, and for the others the log of a probability."""
    variances: np.ndarray
    priors: np.ndarray
    preprocessor: Preprocessor
    classes: np.ndarray
    feature_names: Sequence[str] = ()
    cutoff: Cutoff | None = None

    shaded = True

    @property
    def measure(self) -> Measure:
        return "probability"

    @cached_property
    def measured(self) -> np.ndarray:
        return np.flatnonzero(self.kinds == MEASURED)

    @property
    def summary(self) -> str:
        kinds = {
            "bell curves": self.kinds == MEASURED,
            "categories": self.kinds >= 0,
            "counts": self.kinds == COUNT,
        }
        sizes = {name: len(np.unique(self.features[terms])) for name, terms in kinds.items()}
        parts = (f"{name} for {counted(size, 'feature')}" for name, size in sizes.items() if size)
        return f"Likelihoods: {', '.join(parts)}."

    def values(self, X: np.ndarray, terms: np.ndarray | slice) -> np.ndarray:
        """Return some terms' values. A missing or unknown category is in none, so it has no say."""
        features, kinds = self.features[terms], self.kinds[terms]
        values = X[:, features].astype(np.float64, copy=False)
        if (missing := np.isnan(values)).any():
            np.copyto(values, self.preprocessor.fill[features], where=missing & (kinds < 0))
        values[:, kinds >= 0] = values[:, kinds >= 0] == kinds[kinds >= 0]
        values[:, kinds == COUNT] = values[:, kinds == COUNT].clip(0)
        return values

    def _log_densities(
        self, values: np.ndarray, place: int | slice, terms: np.ndarray | int
    ) -> np.ndarray:
        means, variances = self.centres[place][..., terms], self.variances[place][..., terms]
        with np.errstate(over="ignore"):
            return -0.5 * (np.log(2 * np.pi * variances) + (values - means) ** 2 / variances)

    def scores(self, X: np.ndarray) -> np.ndarray:
        X = self.preprocessor.checked(X)
        scores = np.log(self.priors) + self.partial_scores(X, np.arange(X.shape[1]))
        if not np.isfinite(scores.max(1)).all():
            raise LcguiError(TOO_LARGE)
        return scores

    def partial_scores(self, X: np.ndarray, features: np.ndarray) -> np.ndarray:
        terms = np.isin(self.features, features)
        measured, others = terms & (self.kinds == MEASURED), terms & (self.kinds != MEASURED)
        bells = np.stack([self.centres[:, measured], self.variances[:, measured]], 1)
        scores = np.tile(-0.5 * np.log(2 * np.pi * bells[:, 1]).sum(1), (len(X), 1))

        def score(part: slice) -> None:
            values = self.values(X[part], measured)
            gaps = np.empty_like(values)
            for place, (means, variances) in enumerate(bells):
                with np.errstate(over="ignore"):
                    np.subtract(values, means, out=gaps)
                    scores[part, place] -= np.square(gaps, out=gaps) @ (0.5 / variances)
            if others.any():
                scores[part] += self.values(X[part], others) @ self.centres[:, others].T

        finish(in_blocks(score, len(X), max(BLOCK_VALUES // 8 // max(int(terms.sum()), 1), 1)))
        return scores

    def decide(self, scores: np.ndarray) -> np.ndarray:
        codes = self.classes[scores.argmax(1)]
        return self.apply_cutoff(codes, SOFTMAX.support(scores))[0] if self.cutoff else codes

    def predict(self, X: np.ndarray) -> np.ndarray:
        return self.decide(self.scores(X))

    def predict_with_support(self, X: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        scores = self.scores(X)
        return self.apply_cutoff(self.classes[scores.argmax(1)], SOFTMAX.support(scores))

    def regions(self, grid: Grid, previous: tuple[Model, Regions] | None = None) -> Task[Regions]:
        """A score is a term in x plus a term in y, so each is worked out once a column or row."""
        require_two_features(self.preprocessor.features)
        cutoff, priors, slack = self.cutoff, np.log(self.priors), 1e-12
        if self.measured.tolist() != self.features.tolist() or (cutoff and cutoff.level in (0, 1)):
            return (yield from super().regions(grid))
        if cutoff:
            priors, slack = priors + np.log(cutoff.odds), 1e-9 + cutoff.tolerance
        across = self._log_densities(grid.xs[:, None], slice(None), 0) + priors
        rows = partial(self._paint_rows, np.ascontiguousarray(across.T), slack)
        return (yield from paint(self, grid, rows, (), 128 * len(self.classes)))

    def _paint_rows(
        self, across: np.ndarray, slack: float, xs: np.ndarray, ys: np.ndarray, codes: np.ndarray,
        shades: np.ndarray,
    ) -> int:  # fmt: skip
        from lcgui.core.kernels.network.passes import paint_scores

        down = self._log_densities(ys[:, None], slice(None), 1).T
        if not np.isfinite(largest := np.abs(across).max() + np.abs(down).max()):
            raise LcguiError(TOO_LARGE)
        scores = np.add(across[:, None], down[..., None], order="C").reshape(len(down), -1)
        out = codes.reshape(-1), shades.reshape(-1)
        return paint_scores(scores, slack + 1e-14 * largest, self.classes, *out)

    def marks(self, bounds: Bounds, tree: int | None) -> Marks:
        turns = np.linspace(0, 2 * np.pi, 65)
        circle = np.column_stack([np.cos(turns), np.sin(turns)])
        segments = np.concatenate(
            [radius * np.stack([circle[:-1], circle[1:]], 1) for radius in (1, 2)]
        )
        each = zip(self.classes.tolist(), self.centres, self.variances, strict=True)
        lines = tuple((code, mean + segments * variance**0.5) for code, mean, variance in each)
        return Marks(lines=lines, key="ellipses: 1 and 2 standard deviations")

    def explain(self, point: np.ndarray, names: list[str], truth: int) -> Explanation:
        plain = super().explain(point, names, truth)
        (scores,), (values,) = self.scores(point[None]), self.values(point[None], slice(None))
        by_term = values * self.centres
        by_term[:, self.measured] = self._log_densities(
            values[self.measured], slice(None), self.measured
        )
        places = np.sort(np.argsort(-scores, kind="stable")[:_MOST_CLASSES])
        used = np.flatnonzero((self.kinds == MEASURED) | (values != 0))
        telling = np.argsort(-np.ptp(by_term[places][:, used], axis=0), kind="stable")
        most = _MOST_FEATURES + (len(used) == _MOST_FEATURES + 1)
        listed, rest = np.sort(used[telling[:most]]), used[telling[most:]]
        missing = np.isnan(point[self.features])
        lines = [("prior", np.log(self.priors))]
        lines += [
            (f"× p({self._term_name(at, values[at])}{' *' * int(missing[at])})", by_term[:, at])
            for at in listed
        ]
        lines += [(f"× the other {len(rest):,}", by_term[:, rest].sum(1))] * bool(len(rest))
        rows = [
            (name, *map(_exp_text, logs[places])) for name, logs in (*lines, ("= product", scores))
        ]
        rows.append(
            ("probability", *(f"{x:.3f}" for x in SOFTMAX.support(scores[None])[0, places]))
        )
        header = "", *(shortened(names[code], 12) for code in self.classes[places])
        story = (
            "Each class's prior is multiplied by the likelihood p of each value in that class. "
            f"A probability is that product divided by the sum of all the products. {plain.story}"
        )
        story += f" {FILLED}" * int(missing[listed].any())
        story += " A missing category is left out." * int(missing[self.kinds >= 0].any())
        return replace(
            plain, story=story, tables=(ExplanationTable(header, rows, [], (len(rows) - 1,)),)
        )

    def _term_name(self, term: int, value: float) -> str:
        at, kind = self.features[term], self.kinds[term]
        name = self.feature_names[at] if self.feature_names else f"feature {at + 1}"
        shown = f"{kind if kind >= 0 else value:.4g}".replace("-", "−")
        return name if kind == 1 and is_yes_or_no(name) else f"{name} = {shown}"

    def arrays(self) -> dict[str, np.ndarray]:
        names = "features", "kinds", "centres", "variances", "priors", "classes"
        return {name: getattr(self, name) for name in names} | self.preprocessor.arrays()

    @classmethod
    def restore(cls, arrays: Mapping[str, np.ndarray]) -> "BayesModel":
        """Rebuild a model from its `arrays`, and check them."""
        filling, classes = Preprocessor.restore(arrays), saved_classes(arrays)
        features = saved_array(arrays, "features", (None,))
        kinds, shape = saved_array(arrays, "kinds", features.shape), (len(classes), len(features))
        centres, variances = (saved_array(arrays, x, shape) for x in ("centres", "variances"))
        priors = saved_array(arrays, "priors", classes.shape)
        known = np.isin(features, np.arange(filling.features)).all() and np.abs(kinds).max() < 1e9
        if not (known and variances.min() > 0 and priors.min() > 0):
            raise LcguiError("The saved model is damaged: its likelihoods are impossible.")
        return cls(
            features.astype(int), kinds.astype(int), centres, variances, priors, filling, classes
        )
