"""A trained model as a detector, and what it finds in one photograph.

A linear model on the sliding features scores every window directly: it "slides". For any other
model, a linear proposer finds the best boxes, and the model rescores them.
"""

from dataclasses import dataclass, field, replace
from typing import TypeGuard

import numpy as np

from lcgui.core.base import threads
from lcgui.core.base.errors import LcguiError
from lcgui.core.base.pacing import scale_progress
from lcgui.core.base.tasks import Progress, Task
from lcgui.core.data.dataset import Dataset, Layout
from lcgui.core.data.problem import Problem
from lcgui.core.data.search import Search
from lcgui.core.detection import boxes, placing, pyramid
from lcgui.core.detection.boxes import Detections
from lcgui.core.detection.pyramid import Geometry, Pyramid
from lcgui.core.document import Document
from lcgui.core.features import image, pictures
from lcgui.core.features.declaration import Shape
from lcgui.core.formats.boxes import geometry
from lcgui.core.formats.boxes.albums import Photograph
from lcgui.core.learning import registry
from lcgui.core.learning.chunked import in_chunks
from lcgui.core.learning.fitted import Editable, Model
from lcgui.core.learning.settings import Settings

RESCORED_BOXES = 40
"""The fewest boxes that are rescored. So are all others that score above 0."""
_WINDOWS = 400, 6000
"""The fewest and the most windows that become boxes.

Within that range, all that score above 0 do.
"""
_SUPPORT_FLOOR = {"probability": 0.01, "vote": 0.2}
"""The floor on a class's support. It is higher for votes, since a few voters say little."""
PROPOSER_SETTINGS = Settings(standardize=False)
_SAMPLED_CROPS = 300
_MISSED_SHARE = 1 / 3
"""The share of the object's training crops that score below the usual threshold."""
_MISSED_SHARE_OFF_CENTRE = 3 / 4
"""The same share for a model that slides, with the crops as far off centre as a window can be."""
_MAX_THRESHOLD_AFTER_MINING = 1.0
_MAX_FLEXIBLE_SCORE = 1.4
"""A model that is not linear is far surer of its training crops than of any new window."""


def why_cannot_detect(layout: Layout, classes: int) -> str:
    """Return why a model of such data cannot be a detector, or "" if it can."""
    if layout.image_shape is None:
        return (
            "Detecting needs a model that was trained on pictures, and this data has only rows of "
            "numbers. Open a folder of crops, with one folder for the object and one for the rest."
        )
    if classes != 2:
        return f"Detecting needs two classes, the object and the rest. This data has {classes}."
    if min(layout.image_shape[:2]) < 8:
        return "Detecting needs crops of 8 x 8 pixels or more."
    return ""


def why_data_cannot_detect(data: Dataset) -> str:
    return why_cannot_detect(data.layout, int((data.counts > 0).sum()))


def is_scene(picture: Shape, crop: Shape) -> bool:
    """Whether a picture is too far from the crops' proportions or size to be one of them."""
    height_ratio, width_ratio = picture[0] / crop[0], picture[1] / crop[1]
    return min(height_ratio, width_ratio) > 3 or (
        max(height_ratio, width_ratio) > max(1.4 * min(height_ratio, width_ratio), 1)
    )


def slides(model: Model, features: str) -> TypeGuard[Editable]:
    """Whether the model is linear in the sliding features, so it can score windows directly."""
    linear = isinstance(model, Editable) and model.preprocessor.straight
    return linear and features == pyramid.sliding_features()


def template_of(model: Model, features: str, positive: int) -> np.ndarray | None:
    """Return (features + 1,) the positive class's weights and bias, if the model can slide."""
    if not slides(model, features):
        return None
    return _margin(np.column_stack([model.coef, model.intercept]).T, model, positive)


def _margin(scores: np.ndarray, model: Model, positive: int) -> np.ndarray:
    """Return the positive class's lead, from one or two columns of scores."""
    later = scores[:, -1] - scores[:, 0] if scores.shape[1] == 2 else scores[:, 0]
    return later if positive == model.classes[-1] else -later


def trained_photographs(problem: Problem) -> frozenset[str]:
    """Return the SHA-256 of each photograph that some training crops are known to come from."""
    data = problem.data
    rows = problem.train[problem.train < len(data.photographs)]
    added = data.added.photographs if data.added else frozenset()
    return added | {data.photographs[row] for row in rows}


def proposer(problem: Problem) -> Task["Detector"]:
    """Train a linear model that can slide on the same pictures, to propose boxes."""
    data = yield from pictures.with_features(problem.data, pyramid.sliding_features())
    problem = replace(problem, data=data, start=None)
    training = registry.train(problem, PROPOSER_SETTINGS, curves=False)
    run = yield from scale_progress(training, 0, 1, 1, "Training a linear model to propose boxes")
    return (yield from Detector.of(run.model, problem))


def trained(document: Document) -> Task["Detector"]:
    """Train a document's model, and make it a detector."""
    if reason := why_data_cannot_detect(document.data):
        raise LcguiError(reason)
    training = registry.train(document.problem(), document.settings, curves=False)
    run = yield from scale_progress(training, 0, 1, 1, "Training")
    return (yield from Detector.of(run.model, run.problem))


def _usual_score(model: Model, problem: Problem) -> Task[float]:
    """Estimate the score that the object usually reaches, from its training crops.

    A photograph has thousands of windows for each object, so at a threshold of 0 most boxes are
    false alarms. A model that has learnt from false alarms can have a lower threshold. A model
    whose crops are all well centred scores the nearest window far lower than any of those crops.
    """
    data, positive = problem.data, problem.positive
    assert positive is not None and data.images is not None
    rows = problem.train[data.codes[problem.train] == positive]
    rows = rows[:: len(rows) // _SAMPLED_CROPS + 1]
    if not len(rows):
        return 0.0
    feature = image.feature(data.layout.kind)
    if feature.sliding and slides(model, data.layout.kind):
        _, height, width, _ = data.images.shape
        offset = feature.sliding.stride(data.images.shape[1:]) // 2
        moved = np.pad(data.images[rows], ((0, 0), (offset, 0), (offset, 0), (0, 0)), "edge")
        X = yield from feature.describe(np.ascontiguousarray(moved[:, :height, :width]))
        usual = float(np.quantile(_log_odds(model, X, positive), _MISSED_SHARE_OFF_CENTRE))
    else:
        parts = yield from in_chunks(lambda X: _log_odds(model, X, positive), data.X, rows)
        usual = float(np.quantile(np.concatenate(parts), _MISSED_SHARE))
        usual = usual if isinstance(model, Editable) else min(usual, _MAX_FLEXIBLE_SCORE)
    return min(usual, _MAX_THRESHOLD_AFTER_MINING) if data.added and data.added.mined else usual


@dataclass(frozen=True, eq=False)
class Detector:
    shape: Shape
    positive: int
    template: np.ndarray
    """The weights and the bias that score each window."""
    usual_threshold: float = 0.0
    placing: np.ndarray | None = None
    photographs: frozenset[str] = field(default_factory=frozenset)
    """The SHA-256 of each photograph that trained it."""
    rescorer: tuple[Model, str] | None = None
    """The model that rescores the proposed boxes, and the name of its features."""
    most_zoom: float = 1.0
    """The largest zoom of a photograph, unless the search gives the smallest size."""

    @classmethod
    def of(
        cls, model: Model, problem: Problem, proposing: "Detector | None" = None
    ) -> Task["Detector"]:
        """Make a detector of a model. `proposing` is the problem's `proposer`, if it is known."""
        data, positive = problem.data, problem.positive
        if reason := why_cannot_detect(
            data.layout, max(len(model.classes), int((data.counts > 0).sum()))
        ):
            raise LcguiError(reason)
        assert positive is not None and data.layout.image_shape is not None
        usual = yield from _usual_score(model, problem)
        if (template := template_of(model, data.layout.kind, positive)) is None:
            proposing = proposing or (yield from proposer(problem))
            usual += proposing.usual_threshold
            return replace(proposing, usual_threshold=usual, rescorer=(model, data.layout.kind))
        fitted = data.added.placing if data.added else None
        return cls(
            data.layout.image_shape, positive, template, usual, fitted,
            trained_photographs(problem), most_zoom=data.layout.zoom or 1,
        )  # fmt: skip

    def threshold(self, search: Search) -> float:
        return round(self.usual_threshold, 2) if search.threshold is None else search.threshold

    def place(self, search: Search) -> np.ndarray:
        return placing.usual_place(self.placing, self.shape, search)

    def zoom(self, photograph: Photograph, search: Search) -> float:
        """Return the size of the pyramid's first level, divided by the photograph's."""
        if search.smallest is None:
            return Geometry.of(self.shape).usual_zoom(photograph.size, self.most_zoom)
        return self.object_height(search) / search.smallest

    def derived(self, photograph: Photograph, search: Search) -> Search:
        """Return the search with every automatic value filled in."""
        left, top, right, bottom = self.place(search).tolist()
        smallest = round(self.object_height(search) / self.zoom(photograph, search))
        width, height = (min(max(side, 0.05), 2) for side in (right - left, bottom - top))
        return replace(
            search, threshold=self.threshold(search), smallest=min(max(smallest, 2), 100_000),
            width=width, height=height,
        )  # fmt: skip

    def object_height(self, search: Search) -> float:
        """Return the object's height in a crop's pixels."""
        _, top, _, bottom = self.place(search)
        return float(bottom - top) * self.shape[0]


@dataclass(frozen=True, eq=False)
class Scan:
    """A photograph's windows and their scores.

    They do not depend on the threshold or the overlap.
    """

    pyramid: Pyramid
    detector: Detector
    maps: list[np.ndarray]
    """The template's score of each window, as (rows, columns) for each level."""
    windows: Detections
    """The windows that the template scores best."""
    boxes: Detections
    """The boxes before suppression: the same as `windows`, or those of them that were rescored."""
    rescored: tuple[np.ndarray, np.ndarray] | None = None
    """The windows that the rescorer saw, and their features."""

    def found(self, search: Search) -> Detections:
        """Return the boxes after suppression, including those below the threshold."""
        kept = boxes.suppressed(self.boxes, search.overlap)
        return kept if self.detector.rescorer else boxes.voted(kept, self.boxes)


def scan(
    detector: Detector, photograph: Photograph, search: Search, before: Scan | None = None
) -> Task[Scan]:
    """Score a photograph's windows. Parts that are the same as in the scan `before` are reused."""
    zoom, old = detector.zoom(photograph, search), before and before.pyramid
    if old and (old.photograph, old.geometry.shape, old.zoom) == (photograph, detector.shape, zoom):
        levels = old
    else:
        levels, before = (yield from pyramid.build(photograph, detector.shape, zoom)), None
    maps = levels.score_maps(detector.template[:-1], detector.template[-1])
    yield Progress(0, 0, f"Scanning {photograph.name}")
    best, _ = best_windows(levels, maps, detector, search)
    if detector.rescorer is None or not len(best):
        return Scan(levels, detector, maps, best, best)
    model, features = detector.rescorer
    found = boxes.distinct(best, boxes.MOST_KEPT)
    found = boxes.voted(found[: max(RESCORED_BOXES, len(found.above(0)))], best)
    rescored = before.rescored if before and before.detector.rescorer else None
    same_features = before and before.detector.rescorer and before.detector.rescorer[1] == features
    if not (rescored and same_features and np.array_equal(rescored[0], found.windows)):
        crops = np.stack([levels.crop(window) for window in found.windows])
        rescored = found.windows, (yield from image.feature(features).describe(crops))
    scores = found.scores + _log_odds(model, rescored[1], detector.positive)
    found = replace(found, scores=scores)[np.argsort(-scores, kind="stable")]
    return Scan(levels, detector, maps, best, found, rescored)


def _log_odds(model: Model, X: np.ndarray, positive: int) -> np.ndarray:
    if isinstance(model, Editable):
        return _margin(model.scores(X), model, positive)
    support = model.predict_with_support(X)[1]
    if floor := _SUPPORT_FLOOR.get(model.measure):
        support = np.log((support / support.sum(1, keepdims=True)).clip(floor, 1 - floor))
    return _margin(support, model, positive)


def best_windows(
    levels: Pyramid, maps: list[np.ndarray], detector: Detector, search: Search
) -> tuple[Detections, np.ndarray]:
    """Return the best windows with their boxes, and (n, 3) the level, row and column of each."""
    scores = np.concatenate([np.empty(0, np.float32), *(each.ravel() for each in maps)])
    count = min(int(np.clip((scores > 0).sum(), *_WINDOWS)), len(scores))
    chosen = np.sort(np.argpartition(-scores, count - 1)[:count]) if count else np.empty(0, int)
    starts = np.cumsum([0, *(each.size for each in maps)])
    where, windows, shifts = np.empty((count, 3), int), np.empty((count, 4)), np.zeros((count, 4))
    bounds = np.searchsorted(chosen, starts)
    with threads.serial_blas():
        for level in np.flatnonzero(np.diff(bounds)).tolist():
            part = slice(*bounds[level : level + 2])
            rows, columns = np.divmod(chosen[part] - starts[level], maps[level].shape[1])
            where[part] = np.column_stack([np.full_like(rows, level), rows, columns])
            windows[part] = levels.windows(level, rows, columns)
            if detector.placing is not None:
                features = levels.features(level, rows, columns)
                shifts[part] = placing.shifts_of(features, detector.placing)
    placed = placing.boxes_in(windows, detector.place(search), shifts)
    placed = placed.clip(0, levels.photograph.size * 2)
    order = np.argsort(-scores[chosen], kind="stable")
    order = order[geometry.areas(placed)[order] > 0]
    return Detections(placed, scores[chosen].astype(float), windows)[order], where[order]
