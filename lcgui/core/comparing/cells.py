"""Scoring many settings on the same folds, with as few runs as will do.

Settings that differ only along their model's axis are all read off the longest of their runs.
"""

from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass, replace

import numpy as np

from lcgui.core import models
from lcgui.core.base.errors import LcguiError
from lcgui.core.base.tasks import Progress, Task, relay
from lcgui.core.comparing.folds import Folds
from lcgui.core.data import scores
from lcgui.core.data.problem import Problem
from lcgui.core.models import evaluation, settings_text
from lcgui.core.models.declaration import LazyLearner
from lcgui.core.models.run import Run, Status
from lcgui.core.models.settings import Settings
from lcgui.core.models.verdicts import verdict_at

_WORSE: tuple[Status, ...] = ("converged", "unconverged", "unstable", "diverged")

FoldScores = tuple[dict[str, float | None], ...]
"""Each fold's scores. One that is undefined is NaN or, once it has been saved, None."""


def fold_values(folds: FoldScores, score: str) -> np.ndarray:
    """One for each fold. Where only some are undefined, they count as 0.

    A fold that lacks a class says nothing of a ranking, so there the others' mean stands in.
    """
    values = np.array([fold.get(score) for fold in folds], float)
    if np.isnan(values).all():
        return values
    return np.nan_to_num(values, nan=np.nanmean(values) if score in scores.RANKING else 0)


@dataclass(frozen=True)
class Cell:
    """One choice of settings, and its scores on the folds so far."""

    settings: Settings
    folds: FoldScores = ()
    status: Status = "converged"
    """The worst of any fold."""
    message: str = ""
    """Why the status is what it is, or why the cell failed."""
    failed: bool = False

    def values(self, score: str) -> np.ndarray:
        return fold_values(() if self.failed else self.folds, score)

    def mean(self, score: str) -> float:
        values = self.values(score)
        return float(values.mean()) if len(values) else np.nan

    def std(self, score: str) -> float:
        values = self.values(score)
        return float(values.std()) if len(values) else np.nan

    @property
    def remark(self) -> str:
        """A word of warning, if one is due."""
        if self.status in ("unstable", "diverged"):
            return self.status
        return "failed" if self.failed else ""

    def scored(self, problem: Problem, predicted: np.ndarray) -> "Cell":
        """With one more fold, from the predictions for its validation rows."""
        data = problem.data
        counts = scores.confusion(data.codes[problem.validation], predicted, len(data.classes))
        return replace(
            self, folds=(*self.folds, {**scores.from_confusion(counts, problem.positive)})
        )

    def ended(self, status: Status, message: str) -> "Cell":
        if _WORSE.index(status) <= _WORSE.index(self.status):
            return self
        return replace(self, status=status, message=message, failed=status == "diverged")

    def refused(self, error: LcguiError) -> "Cell":
        return replace(self, failed=True, message=str(error))


def cost(settings: Settings) -> float:
    """The work of a run, roughly in passes of batch gradient descent."""
    return models.learner(settings.model).cost(settings)


def _step(settings: Settings) -> int:
    return models.learner(settings.model).last_step(settings)


def shared_runs(candidates: Sequence[Settings]) -> dict[Settings, list[int]]:
    """The runs that are needed, and the candidates that each one serves."""
    groups: dict[Settings, list[int]] = {}
    for index, settings in enumerate(candidates):
        used = settings_text.in_use(settings)
        kind = models.learner(settings.model)
        if (axis := kind.axis) and kind.serves_steps(settings):
            del used[axis.setting]
        key = Settings(settings.model, **used)
        groups.setdefault(key, []).append(index)
    return {
        max((candidates[index] for index in group), key=_step): group for group in groups.values()
    }


def score_cells(folds: Folds, candidates: Sequence[Settings]) -> Task[tuple[Cell, ...]]:
    """Score every candidate on every fold. One that cannot be trained fails alone."""
    cells = [Cell(settings) for settings in candidates]
    runs, count = shared_runs(candidates), len(folds.pairs)
    done, total = 0.0, count * sum(map(cost, runs))

    def part(task: Task[None], group: list[int], size: float, what: str) -> Task[None]:
        nonlocal done
        reached = 0.0

        def restate(now: Progress) -> Progress:
            nonlocal reached
            reached = max(reached, now.fraction)
            return Progress(done + reached * size, total, what, tuple(cells))

        try:
            yield restate(Progress(0, 1))
            yield from relay(task, restate)
        except LcguiError as error:
            for index in group:
                cells[index] = cells[index].refused(error)
        done += size

    for settings, group in runs.items():
        kind = models.learner(settings.model)
        if isinstance(kind, LazyLearner) and settings.threshold is None:
            task = _all_folds(kind, folds, settings, cells, group)
            yield from part(task, group, count * cost(settings), kind.searching)
    # Fold by fold, since the models keep the prepared features of the latest problem only.
    for fold in range(count):
        problem = folds.problem(fold)
        for settings, group in runs.items():
            if not models.learner(settings.model).lazy or settings.threshold is not None:
                what = f"Fold {fold + 1} of {count}: " * (count > 1) + settings_text.title(settings)
                alive = [index for index in group if not cells[index].failed]
                yield from part(_train(problem, cells, alive), alive, cost(settings), what)
    return tuple(cells)


def _all_folds(
    kind: LazyLearner, folds: Folds, settings: Settings, cells: list[Cell], group: list[int]
) -> Task[None]:
    def record(finished: list[np.ndarray]) -> None:
        for fold in range(len(cells[group[0]].folds), len(finished)):
            problem = folds.problem(fold)
            for index, predicted in zip(group, finished[fold], strict=True):
                cells[index] = cells[index].scored(problem, predicted)

    def watch(progress: Progress) -> Progress:
        record(progress.partial or [])
        return progress

    steps = [_step(cells[index].settings) for index in group]
    record((yield from relay(kind.predict_folds(folds.data, folds.pairs, steps, settings), watch)))


def _train(problem: Problem, cells: list[Cell], group: list[int]) -> Task[None]:
    """One run, with each cell scored as soon as the run has passed its step."""
    if not group:
        return
    waiting = sorted(group, key=lambda index: _step(cells[index].settings), reverse=True)

    def score(run: Run, reached: float, progress: Progress) -> Task[None]:
        while waiting and (step := _step(cells[waiting[-1]].settings)) < reached:
            index = waiting.pop()
            cell = cells[index].ended(*verdict_at(run, step))
            if not cell.failed:
                task = evaluation.predict(run.model_at(step), problem.data.X, problem.validation)
                cell = cell.scored(problem, (yield from relay(task, lambda _: progress)))
            cells[index] = cell

    with closing(models.train(problem, cells[waiting[0]].settings, curves=False)) as training:
        try:
            while True:
                progress = next(training)
                if progress.partial is not None:
                    yield from score(progress.partial, progress.partial.steps[-1], progress)
                yield progress
        except StopIteration as end:
            yield from score(end.value, np.inf, Progress(1, 1))
