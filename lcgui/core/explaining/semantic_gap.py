"""The semantic gap: what a disturbance does to one picture, and to a model's scores."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from lcgui.core.base.errors import LcguiError
from lcgui.core.base.pacing import scale_progress, slices
from lcgui.core.base.tasks import Progress, Task, relay
from lcgui.core.data import scores
from lcgui.core.data.splits import evenly_spaced
from lcgui.core.document import reset_for_new_features
from lcgui.core.explaining.inspection import (
    InspectedSample,
    NeighbourFinder,
    Prediction,
    prediction_of,
)
from lcgui.core.features import image, pictures
from lcgui.core.features.disturbances import DISTURBANCES, disturbed
from lcgui.core.learning import registry
from lcgui.core.learning.fitted import Model
from lcgui.core.learning.run import Run

MOST_SAMPLES = 500
_LEVELS = 11
_BATCH_VALUES = 1_500_000


@dataclass(frozen=True, eq=False)
class Variant:
    """A picture, with its distances from the original in the data's features."""

    subject: InspectedSample
    prediction: Prediction
    l1: float
    l2: float


def _variant(model: Model, original: InspectedSample, other: InspectedSample) -> Task[Variant]:
    gaps = (yield from original.features()).astype(float) - (yield from other.features())
    prediction = yield from prediction_of(model, other)
    return Variant(other, prediction, float(np.abs(gaps).sum()), float(np.linalg.norm(gaps)))


def compare_disturbed(
    model: Model, subject: InspectedSample, amounts: Mapping[str, float], finder: NeighbourFinder
) -> Task[list[Variant]]:
    """Predict for a picture, its disturbed copy, and the nearest other training picture."""
    assert subject.picture is not None
    (picture,) = disturbed(subject.picture[None], amounts, [subject.row or 0])
    compared = [subject, replace(subject, row=None, picture=picture)]
    rows = (yield from finder.nearest(subject, 2)).rows["l2"].tolist()
    others = [row for row in rows if row != subject.row]
    compared += [InspectedSample.of_row(subject.data, row) for row in others[:1]]
    variants = []
    for other in compared:
        variants.append((yield from _variant(model, subject, other)))
    return variants


def levels(name: str) -> np.ndarray:
    """Return the amounts of a disturbance at which the scores are measured."""
    return np.linspace(*DISTURBANCES[name].slider, _LEVELS)


DisturbanceCurves = dict[str, dict[str, np.ndarray]]
"""For each feature, each of `scores.SCORES` at the levels that have been measured."""


def _train(run: Run, features: str, trained: dict[str, Model], obstacles: list[str]) -> Task[None]:
    what = f"Training on {image.feature(features).title}"
    try:
        data = yield from pictures.with_features(run.problem.data, features)
        problem = replace(run.problem, data=data, start=None)
        training = registry.train(problem, reset_for_new_features(run.settings), curves=False)
        other = yield from relay(training, lambda progress: replace(progress, what=what))
        trained[features] = other.model
    except LcguiError as error:
        obstacles.append(str(error))


class Robustness:
    """Scores disturbed pictures by a run's model, and by the same kind on each other feature."""

    def __init__(self, run: Run) -> None:
        self.run = run
        problem = run.problem
        rows = problem.validation if len(problem.validation) else problem.train
        self.rows = evenly_spaced(rows, MOST_SAMPLES)
        """The rows of the pictures that are disturbed."""
        self.obstacles: list[str] = []
        """The reasons why some of the other features have no model."""
        self._models: dict[str, Model] = {problem.data.options.features: run.model}
        self._training = {
            other: _train(run, other, self._models, self.obstacles) for other in image.names()
        }
        self._known: dict[tuple[str, str], list[dict[str, float]]] = {}

    def curves(self, name: str, features: Sequence[str]) -> Task[DisturbanceCurves]:
        """Measure the scores at each of `levels(name)`. Progress reports hold those so far."""

        def found() -> DisturbanceCurves:
            return {
                kind: {score: np.array([at[score] for at in known]) for score in scores.SCORES}
                for kind in features
                if (known := self._known.get((name, kind)))
            }

        def so_far(progress: Progress) -> Progress:
            return replace(progress, partial=found())

        for kind in sorted(features, key=lambda x: (image.feature(x).slow, x not in self._models)):
            if kind not in self._models:
                yield from relay(self._resume_training(kind), so_far)
            if kind in self._models:
                yield from relay(self._sweep(name, kind), so_far)
        return found()

    def _resume_training(self, features: str) -> Task[None]:
        """Go on training the model of a feature. Cancelling this only pauses the training."""
        for progress in self._training[features]:  # noqa: UP028
            yield progress

    def _sweep(self, name: str, features: str) -> Task[None]:
        """Score one feature's model at each level, from the last level that was finished."""
        problem, amounts, feature = self.run.problem, levels(name), image.feature(features)
        data, known = problem.data, self._known.setdefault((name, features), [])
        assert data.images is not None
        batches = slices(len(self.rows), _BATCH_VALUES // data.images[0].size + 1)
        for index in range(len(known), len(amounts)):
            now, predicted = Progress(index, len(amounts), f"Testing {feature.title}"), []
            for batch in batches:
                yield now
                rows = self.rows[batch]
                changed = disturbed(data.images[rows], {name: amounts[index]}, rows.tolist())
                X = yield from scale_progress(
                    feature.describe(changed), index, index, now.total, now.what
                )
                predicted.append(self._models[features].predict(X))
            counts = scores.confusion(
                data.codes[self.rows], np.hstack(predicted), len(data.classes)
            )
            known.append(scores.from_confusion(counts, problem.positive))
