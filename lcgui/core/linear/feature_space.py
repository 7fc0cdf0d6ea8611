"""The points of the plane in a model's feature space, where its boundary is straight."""

from dataclasses import dataclass
from itertools import combinations

import numpy as np

from lcgui.core.base.errors import LcguiError
from lcgui.core.data.problem import Problem
from lcgui.core.features import terms
from lcgui.core.features.preprocess import Preprocessor
from lcgui.core.learning.fitted import Layered, Model, Templated
from lcgui.core.learning.settings import Settings
from lcgui.core.linear.model import LinearModel, shifted

MOST_POINTS = 600
_MOST_PAIRED_CLASSES = 12
"""The most classes that get a line for each pair. More are shown as one against the rest."""


@dataclass(frozen=True, eq=False)
class PointCloud:
    """Points in two named coordinates."""

    points: np.ndarray
    """(samples, 2) the coordinates."""
    names: tuple[str, str]

    @property
    def frame(self) -> np.ndarray:
        """(2, 2) the lower left and upper right corners."""
        low, high = self.points.min(0), self.points.max(0)
        margin = np.where(high > low, 0.04 * (high - low), np.maximum(abs(high) / 2, 1))
        return np.array([low - margin, high + margin])


@dataclass(frozen=True, eq=False)
class FeatureSpace:
    """Some samples in the plane and as a model sees them, with its boundary."""

    plane: PointCloud
    seen: PointCloud
    codes: np.ndarray
    validates: np.ndarray
    boundary: list[np.ndarray]
    """The boundary's straight pieces within `seen.frame`, each (2, 2) two ends."""
    story: str
    terms: list[str]

    def between(self, share: float) -> tuple[np.ndarray, np.ndarray]:
        """Interpolate the points and their frame, from the plane (0) to the model's space (1)."""
        places = frame = np.zeros(2)
        for layout, part in ((self.plane, 1 - share), (self.seen, share)):
            low, high = corners = layout.frame
            places = places + part * (layout.points - low) / (high - low)
            frame = frame + part * corners
        return frame[0] + places * (frame[1] - frame[0]), frame


def terms_in_use(settings: Settings) -> tuple[str, ...]:
    """Return the terms in use, of those that can be chosen.

    A degree above 1 has all the products.
    """
    return tuple(terms.POWERS if settings.degree > 1 else settings.terms.split("+"))


def feature_space(model: Model, problem: Problem, code: int) -> FeatureSpace:
    """Place the points as the model sees them.

    With more than two classes and terms, class `code` is shown against the rest.
    """
    if not isinstance(model, Templated | Layered) or problem.data.features != 2:
        raise LcguiError("This needs a model that has weights, on two features.")
    data, preprocessor = problem.data, model.preprocessor
    rows = np.concatenate([problem.train, problem.validation])
    rows = np.sort(np.random.default_rng(0).permutation(rows)[:MOST_POINTS])
    X = np.where(np.isnan(data.X[rows]), preprocessor.fill, data.X[rows])
    across, up = data.feature_names
    names = preprocessor.term_names((across, up))
    classes = model.classes.tolist()
    values = preprocessor.unscaled().apply(X)
    if isinstance(model, LinearModel) and len(classes) <= (
        2 if len(names) > 2 else _MOST_PAIRED_CLASSES
    ):
        seen, table = _in_two_coordinates(model, X, values, (across, up))
        story = "In this plot the boundary is straight."
        if preprocessor.straight:
            story = "Tick other features to plot the points by those."
    else:
        place = classes.index(code) if code in classes and len(classes) > 2 else len(classes) - 1
        lead, what = _lead(model, X, place)
        other, other_name = _least_related(preprocessor, X, values, lead, (across, up))
        own = data.class_names[classes[place]]
        rival = "the next highest" if model.cutoff is None else "the threshold"
        seen = PointCloud(np.c_[lead, other], (f"{what} for {own} minus {rival}", other_name))
        table = np.array([[0.0, 0, 0], [1, 0, 0]])
        story = f"Right of the line, the model predicts {own}."
        if len(classes) > 2:
            story += " Pick another class to plot that one."
    boundary = _boundary_segments(table, seen.frame)
    if len(rows) < data.samples:
        story += f" These are {len(rows):,} of the points."
    validates = np.isin(rows, problem.validation)
    plane = PointCloud(X, (across, up))
    return FeatureSpace(plane, seen, data.codes[rows], validates, boundary, story, names)


def _class_rows(model: LinearModel) -> np.ndarray:
    """Return (classes, terms + 1) weights and biases in the terms' units.

    The highest score wins.
    """
    table = np.column_stack([model.coef, model.intercept])
    if model.cutoff is not None:
        table = shifted(table, model.loss, model.cutoff)
    return np.vstack([0 * table, table]) if len(table) == 1 else table


def _lead(model: Model, X: np.ndarray, place: int) -> tuple[np.ndarray, str]:
    """Return a class's lead over the next best class or the threshold, and the name of its unit."""
    if isinstance(model, LinearModel):
        table, what = _class_rows(model), "score"
        scores = model.preprocessor.unscaled().apply(X) @ table[:, :-1].T + table[:, -1]
    else:
        scores, what = model.predict_with_support(X)[1], model.measure
        if (cutoff := model.cutoff) is not None:
            scores[:, 1 - cutoff.place] = cutoff.level
    return scores[:, place] - np.delete(scores, place, 1).max(1), what


def _in_two_coordinates(
    model: LinearModel, X: np.ndarray, values: np.ndarray, features: tuple[str, str]
) -> tuple[PointCloud, np.ndarray]:
    """Return the points, and (classes, 3) weights and biases in their two coordinates.

    With more than two terms there must be two classes. The term that changes the score most then
    goes up, and the other terms' part of the score goes across.
    """
    table, names = _class_rows(model), model.preprocessor.term_names(features)
    if len(names) == 2:
        return PointCloud(values, (names[0], names[1])), table
    if len(names) == 1:
        unused, name = _unused_term(model.preprocessor, X, features)
        return PointCloud(np.c_[unused, values], (name, names[0])), np.c_[0 * table[:, 0], table]
    difference = table[1] - table[0]
    parts = values * difference[:-1]
    main = int(parts.std(0).argmax())
    others = names[:main] + names[main + 1 :]
    rest = "score from " + (" and ".join(others) if len(others) == 2 else "the other features")
    points = np.c_[np.delete(parts, main, 1).sum(1), values[:, main]]
    table = np.array([[0, 0, 0], [1, difference[main], difference[-1]]])
    return PointCloud(points, (rest, names[main])), table


def _unused_term(
    preprocessor: Preprocessor, X: np.ndarray, features: tuple[str, str]
) -> tuple[np.ndarray, str]:
    """Return a term that spreads out the points of a model that has only one, and its name."""
    partners = {"r": "theta", "theta": "r", "y": "x", "y2": "x", "siny": "x"}
    other = [partners.get(preprocessor.chosen[0], "y")]
    name = f"{terms.captions(other, features)[0]} (not used)"
    return terms.computed(other, X, preprocessor.fill)[:, 0], name


def _least_related(
    preprocessor: Preprocessor,
    X: np.ndarray,
    values: np.ndarray,
    lead: np.ndarray,
    features: tuple[str, str],
) -> tuple[np.ndarray, str]:
    """Return the term that is least correlated with the lead, and its name."""
    if preprocessor.terms == 1:
        return _unused_term(preprocessor, X, features)
    covariances, spreads = abs((lead - lead.mean()) @ values), values.std(0)
    related = np.divide(covariances, spreads, out=np.full(len(spreads), np.inf), where=spreads > 0)
    place = int(related.argmin())
    return values[:, place], preprocessor.term_names(features)[place]


def _boundary_segments(table: np.ndarray, frame: np.ndarray) -> list[np.ndarray]:
    """Find the segments within the frame where two of the (classes, 3) rows tie for the lead."""
    low, size = frame[0], frame[1] - frame[0]
    table = np.column_stack([table[:, :2] * size, table[:, :2] @ low + table[:, 2]])
    square = np.array([[1, 0, 0], [0, 1, 0], [-1, 0, 1], [0, -1, 1]])
    pieces = []
    for first, second in combinations(range(len(table)), 2):
        a, b, c = table[first] - table[second]
        if (length := np.hypot(a, b)) <= 1e-9 * abs(c):
            continue
        normal = np.array([a, b]) / length
        origin, along = -c / length * normal, np.array([-normal[1], normal[0]])
        constraints = np.vstack([square, table[first] - np.delete(table, [first, second], 0)])
        gap, rate = constraints[:, :2] @ origin + constraints[:, 2], constraints[:, :2] @ along
        start, end = (max(-gap[rate > 0] / rate[rate > 0]), min(-gap[rate < 0] / rate[rate < 0]))
        if start < end and (gap[rate == 0] >= 0).all():
            pieces.append(low + size * (origin + np.outer([start, end], along)))
    return pieces
