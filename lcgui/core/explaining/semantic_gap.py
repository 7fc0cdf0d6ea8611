"""The semantic gap: what a disturbance does to one picture, and to a model's accuracy."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from lcgui.core import models
from lcgui.core.base.errors import LcguiError
from lcgui.core.base.tasks import Progress, Task, relay
from lcgui.core.document import rederived
from lcgui.core.explaining.inspection import Finder, Prediction, Subject, prediction_of
from lcgui.core.features import image, pictures
from lcgui.core.features.disturbances import DISTURBANCES, disturbed
from lcgui.core.models.fitted import Model
from lcgui.core.models.run import Run

MOST_SAMPLES = 500
_LEVELS = 11
_BATCH_VALUES = 1_500_000


@dataclass(frozen=True, eq=False)
class Variant:
    """A picture, with its distances from the original in the data's features."""

    subject: Subject
    prediction: Prediction
    l1: float
    l2: float


def _variant(model: Model, original: Subject, other: Subject) -> Task[Variant]:
    gaps = (yield from original.features()).astype(float) - (yield from other.features())
    prediction = yield from prediction_of(model, other)
    return Variant(other, prediction, float(np.abs(gaps).sum()), float(np.linalg.norm(gaps)))


def trial(
    model: Model, subject: Subject, amounts: Mapping[str, float], finder: Finder
) -> Task[list[Variant]]:
    """The original, its disturbed copy and, as a yardstick, the nearest other training picture."""
    assert subject.picture is not None
    (picture,) = disturbed(subject.picture[None], amounts, [subject.row or 0])
    compared = [subject, replace(subject, row=None, picture=picture)]
    rows = (yield from finder.nearest(subject, 2)).rows["l2"].tolist()
    compared += [Subject.of_row(subject.data, row) for row in rows if row != subject.row][:1]
    variants = []
    for other in compared:
        variants.append((yield from _variant(model, subject, other)))
    return variants


def levels(name: str) -> np.ndarray:
    """The amounts of a disturbance at which accuracy is measured."""
    return np.linspace(*DISTURBANCES[name].slider, _LEVELS)


Accuracies = dict[str, np.ndarray]


def _train(run: Run, features: str, trained: dict[str, Model], obstacles: list[str]) -> Task[None]:
    what = f"Training on {image.feature(features).title}"
    try:
        data = yield from pictures.with_features(run.problem.data, features)
        problem = replace(run.problem, data=data, start=None)
        training = models.train(problem, rederived(run.settings), curves=False)
        other = yield from relay(training, lambda progress: replace(progress, what=what))
        trained[features] = other.model
    except LcguiError as error:
        obstacles.append(str(error))


class Robustness:
    """A run's model beside the same kind of model on each other feature, with the same split."""

    def __init__(self, run: Run) -> None:
        self.run = run
        problem = run.problem
        rows = problem.validation if len(problem.validation) else problem.train
        self.rows = rows[np.linspace(0, len(rows) - 1, min(len(rows), MOST_SAMPLES)).astype(int)]
        """The pictures that are disturbed."""
        self.obstacles: list[str] = []
        """Why there is no model on some of the other features."""
        self._models: dict[str, Model] = {problem.data.options.features: run.model}
        self._training = {
            other: _train(run, other, self._models, self.obstacles) for other in image.names()
        }
        self._known: dict[tuple[str, str], np.ndarray] = {}

    def accuracies(self, name: str) -> Task[Accuracies]:
        """The accuracy at each of `levels(name)`. Reports carry those found so far."""
        found: Accuracies = {}

        def so_far(progress: Progress) -> Progress:
            return replace(progress, partial=dict(found))

        for features in sorted(image.names(), key=lambda each: each not in self._models):
            if features not in self._models and not image.feature(features).slow:
                yield from relay(self._go_on_training(features), so_far)
            if features not in self._models:
                continue
            if (name, features) not in self._known:
                self._known[name, features] = yield from relay(self._sweep(name, features), so_far)
            found[features] = self._known[name, features]
        return found

    def _go_on_training(self, features: str) -> Task[None]:
        """Cancelling this only pauses training, so asking for another disturbance loses nothing."""
        for progress in self._training[features]:  # noqa: UP028
            yield progress

    def _sweep(self, name: str, features: str) -> Task[np.ndarray]:
        data, amounts, feature = self.run.problem.data, levels(name), image.feature(features)
        assert data.images is not None
        right, batch = np.zeros(len(amounts)), _BATCH_VALUES // data.images[0].size + 1
        for index, amount in enumerate(amounts):
            for start in range(0, len(self.rows), batch):
                yield Progress(index, len(amounts), f"Testing {feature.title}")
                rows = self.rows[start : start + batch]
                changed = disturbed(data.images[rows], {name: amount}, rows.tolist())
                X = yield from feature.describe(changed)
                right[index] += (self._models[features].predict(X) == data.codes[rows]).sum()
        return right / len(self.rows)
