"""Runs that the user has kept: each one's document, and its result."""

import math
from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from lcgui.core.base import clock
from lcgui.core.base.errors import LcguiError
from lcgui.core.base.tasks import Progress, Task
from lcgui.core.comparing.rankings import Rankings, areas, evaluate_ranked
from lcgui.core.comparing.test_sets import FinalScore
from lcgui.core.data import scores
from lcgui.core.document import Document
from lcgui.core.features import image
from lcgui.core.learning import registry, settings_text
from lcgui.core.learning.evaluation import Evaluation
from lcgui.core.learning.run import Run, Status
from lcgui.core.learning.settings import Settings

_RETIMING_SECONDS = 0.3
_MOST_STEPS = 20_000
"""The most points that are kept of a run's curves, evenly spaced on their logarithmic axis."""


@dataclass(frozen=True, eq=False)
class RunRecord:
    """A run's result, as plain values and arrays that a project can save."""

    settings: Settings
    """The settings, with every automatic choice filled in."""
    steps: np.ndarray
    curves: dict[str, np.ndarray]
    """The training curves, as in `Run`."""
    status: Status
    message: str
    seconds: float
    """The time that training took."""
    evaluation: Evaluation
    held_out: bool
    """Whether `evaluation` is of the validation rows.

    If there are none, it is of the training rows.
    """
    rankings: Rankings

    def __post_init__(self) -> None:
        steps = self.steps
        fits = steps.ndim == 1 and steps.dtype.kind in "iu"
        if not fits or any(
            curve.shape != (len(steps), 2) or curve.dtype.kind != "f"
            for curve in self.curves.values()
        ):
            raise LcguiError("A kept run is damaged: its curves do not match its steps.")

    @cached_property
    def scores(self) -> dict[str, float]:
        """Each of `scores.ALL`. NaN is undefined."""
        return self.evaluation.scores | areas(self.evaluation, self.rankings)


@dataclass(frozen=True, eq=False)
class KeptRun:
    document: Document
    """The document that gives the run again when it is restored."""
    result: RunRecord
    outdated: bool = False
    """Whether the data's file has changed since, so that the document no longer gives it."""
    name: str = ""
    """The name that the user gave it."""

    @property
    def features(self) -> str:
        """The title of the image feature, such as "HOG". Empty unless the samples are pictures."""
        data = self.document.data
        return "" if data.images is None else image.feature(data.layout.kind).title

    def title(self, index: int) -> str:
        """Name the run for sentences and legends. `index` is its position in the list."""
        return f"“{self.name}”" if self.name else f"run {index + 1}"

    def label(self, index: int) -> str:
        """Name the run for a figure that has no list of runs beside it."""
        model = settings_text.title(self.result.settings) + (
            self.features and f" on {self.features}"
        )
        return self.name or f"{index + 1}. {model}"

    def comparable(self, document: Document) -> bool:
        """Whether it was scored on that document's samples and split, for the same positive class.

        Other image features and new class names make no difference.
        """
        own = self.document
        same_positive = own.positive_class == document.positive_class and not self.outdated
        same_samples = own.data.fingerprint == document.data.fingerprint
        return same_positive and same_samples and np.array_equal(own.validates, document.validates)

    def data_remark(self, document: Document) -> str:
        """Say "older" or "other" if the run is not `comparable`, by whether its data is related."""
        if self.comparable(document):
            return ""
        return (
            "older" if self.document.data.identity.is_related(document.data.identity) else "other"
        )

    def is_of(self, document: Document) -> bool:
        """Whether keeping that document's run would only repeat this one."""
        return not self.outdated and self.document.same_run(document)


def keep(document: Document, run: Run) -> Task[KeptRun]:
    """Score a run's model, and keep the result without the model."""
    problem = run.problem
    held_out = len(problem.validation) > 0
    rows = problem.validation if held_out else problem.train
    seconds = yield from _training_seconds(run)
    # Predict one row first, so that loading a kernel is not timed.
    run.model.predict_with_support(problem.data.X[rows[:1]])
    scored, rankings = yield from evaluate_ranked(run.model, problem.data, rows, problem.positive)
    indices = np.arange(len(run.steps))
    if len(indices) > _MOST_STEPS:
        indices = np.unique(np.geomspace(1, len(indices), _MOST_STEPS).round().astype(int)) - 1
    curves = {name: np.array(curve[indices], float) for name, curve in run.curves.items()}
    result = RunRecord(
        run.settings,
        run.steps[indices],
        curves,
        run.status,
        run.message,
        seconds,
        scored,
        held_out,
        rankings,
    )
    return KeptRun(document, result)


def train_and_keep(document: Document) -> Task[KeptRun]:
    run = yield from registry.train_to_end(document.problem(), document.settings, curves=True)
    return (yield from keep(document, run))


def _training_seconds(run: Run) -> Task[float]:
    """Time the training again without its curves, which take far longer than a quick fit.

    If that is slow, return the run's own time.
    """
    limit = math.inf if registry.learner(run.settings.model).fits_quickly else _RETIMING_SECONDS
    began = clock.now()
    with closing(registry.train(run.problem, run.settings, curves=False)) as training:
        for _ in training:
            if clock.now() - began > limit:
                return run.seconds
            yield Progress(0, 0, "Timing the run")
    return clock.now() - began


def table(
    runs: Sequence[KeptRun], current: Document, finals: Sequence[FinalScore | None]
) -> tuple[list[str], list[list[Any]]]:
    """Return a header and a row for each run, for export. `finals` has each one's final test."""
    header = ["run", "model", "settings", *(scores.TITLES[name] for name in scores.SCORES)]
    header += ["training seconds", "prediction seconds", "status", "data", "scored on"]
    header += ["name", "features", "AUC", "average precision", "test accuracy", "test F1"]
    rows = []
    for number, (run, final) in enumerate(zip(runs, finals, strict=True), 1):
        result, remark = run.result, run.data_remark(current)
        rows.append(
            [
                number,
                settings_text.value_text("model", result.settings.model),
                settings_text.summary(result.settings),
                *(result.scores[name] for name in scores.SCORES),
                result.seconds,
                result.evaluation.seconds,
                result.status,
                run.document.data.name + (remark and f" ({remark})"),
                "validation" if result.held_out else "training",
                run.name,
                run.features,
                *(result.scores[name] for name in scores.RANKING),
                *(final and final.scores[name] for name in ("accuracy", "f1")),
            ]
        )
    return header, rows
