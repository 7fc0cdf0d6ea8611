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
    if isinstance(model, LinearModel) and len(names) == 2 and len(classes) <= _MOST_PAIRED_CLASSES:
        seen = PointCloud(preprocessor.unscaled().apply(X), (names[0], names[1]))
        boundary = _boundary_segments(_class_rows(model), seen.frame)
        story = "In these two features the boundary is straight."
        if preprocessor.straight:
            story = "Tick other features, and the points move to where the model sees them."
    else:
        place = classes.index(code) if code in classes and len(classes) > 2 else len(classes) - 1
        lead, what = _lead(model, X, place)
        rest, direction = _remaining(preprocessor, X, lead, (across, up))
        own = data.class_names[classes[place]]
        seen = PointCloud(np.column_stack([lead, rest]), (f"{own}'s lead in {what}", direction))
        boundary = _boundary_segments(np.array([[0.0, 0, 0], [1, 0, 0]]), seen.frame)
        story = f"Right of the line the model says {own}."
        if len(classes) > 2:
            story += " Pick another class to see its lead."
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


def _remaining(
    preprocessor: Preprocessor, X: np.ndarray, lead: np.ndarray, features: tuple[str, str]
) -> tuple[np.ndarray, str]:
    """Return the first principal component of the terms without the lead, and its name."""
    if preprocessor.terms == 1:  # nothing remains, so spread the points by an unused term
        partners = {"r": "theta", "theta": "r", "y": "x", "y2": "x", "siny": "x"}
        other = [partners.get(preprocessor.chosen[0], "y")]
        unseen = terms.computed(other, X, preprocessor.fill)[:, 0]
        return unseen, f"{terms.captions(other, features)[0]} (not used)"
    values = preprocessor.apply(X)
    values -= values.mean(0)
    values /= np.where(values.std(0) > 0, values.std(0), 1)
    if length := np.hypot.reduce(centred := lead - lead.mean()):
        values -= np.outer(centred / length, centred / length @ values)
    direction = np.linalg.eigh(values.T @ values)[1][:, -1]
    main = int(abs(direction).round(9).argmax())
    name = f"strongest other direction (most like {preprocessor.term_names(features)[main]})"
    return values @ direction * np.sign(direction[main]), name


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
