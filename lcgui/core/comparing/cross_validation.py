"""Scoring many settings on the same folds, with as few runs as possible.

Settings that differ only along their model's axis are all scored from the longest of their runs.
"""

from collections.abc import Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, replace

import numpy as np

from lcgui.core.base.errors import LcguiError
from lcgui.core.base.tasks import Progress, Task, relay
from lcgui.core.comparing.folds import Folds
from lcgui.core.comparing.rankings import from_support
from lcgui.core.data import scores
from lcgui.core.data.problem import Problem
from lcgui.core.learning import chunked, registry, settings_text
from lcgui.core.learning.convergence import ending_at
from lcgui.core.learning.declaration import LazyLearner
from lcgui.core.learning.fitted import Model
from lcgui.core.learning.run import Run, Status
from lcgui.core.learning.settings import Settings

_WORSE: tuple[Status, ...] = ("converged", "unconverged", "unstable", "diverged")


def fold_scores(
    problem: Problem, predicted: np.ndarray, ranking: tuple[np.ndarray, np.ndarray] | None = None
) -> dict[str, float | None]:
    """Score the predictions for a problem's validation rows.

    `ranking` is a model's classes, and its support for each.
    """
    actual = problem.data.codes[problem.validation]
    counts = scores.confusion(actual, predicted, len(problem.data.classes))
    ranks = from_support(actual, *ranking, problem.positive) if ranking else {}
    return {**scores.from_confusion(counts, problem.positive), **ranks}


@dataclass(frozen=True)
class Cell:
    """One choice of settings, and its scores on the folds so far."""

    settings: Settings
    folds: scores.FoldScores = ()
    status: Status = "converged"
    """The worst status of any fold."""
    message: str = ""
    """The reason for the status, or for the failure."""
    failed: bool = False

    def values(self, score: str) -> np.ndarray:
        return scores.of_folds(() if self.failed else self.folds, score)

    def mean(self, score: str) -> float:
        values = self.values(score)
        return float(values.mean()) if len(values) else np.nan

    def std(self, score: str) -> float:
        values = self.values(score)
        return float(values.std()) if len(values) else np.nan

    @property
    def remark(self) -> str:
        """One word that says what went wrong, or nothing."""
        if self.status in ("unstable", "diverged"):
            return self.status
        return "failed" if self.failed else ""

    def with_fold(self, fold: Mapping[str, float | None]) -> "Cell":
        """Return the cell with the scores of one more fold."""
        return replace(self, folds=(*self.folds, dict(fold)))

    def with_ending(self, status: Status, message: str) -> "Cell":
        if _WORSE.index(status) <= _WORSE.index(self.status):
            return self
        return replace(self, status=status, message=message, failed=status == "diverged")

    def with_error(self, error: LcguiError) -> "Cell":
        return replace(self, failed=True, message=str(error))


def cost(settings: Settings) -> float:
    """Estimate the work of a run, in passes of batch gradient descent."""
    return registry.learner(settings.model).cost(settings)


def _step(settings: Settings) -> int:
    return registry.learner(settings.model).last_step(settings)


def shared_runs(candidates: Sequence[Settings]) -> dict[Settings, list[int]]:
    """Return the runs that are needed, each with the indices of the candidates that it covers."""
    groups: dict[Settings, list[int]] = {}
    for index, settings in enumerate(candidates):
        used = settings_text.in_use(settings)
        kind = registry.learner(settings.model)
        if (axis := kind.axis) and kind.covers_shorter_runs(settings):
            del used[axis.setting]
        key = Settings(settings.model, **used)
        groups.setdefault(key, []).append(index)
    return {
        max((candidates[index] for index in group), key=_step): group for group in groups.values()
    }


def score_cells(
    folds: Folds, candidates: Sequence[Settings], chained: bool = False
) -> Task[tuple[Cell, ...]]:
    """Score every candidate on every fold. One that cannot be trained fails alone.

    If `chained`, they are one model's grid, and a run may start where the last one ended: see
    `Learner.following`.
    """
    cells = [Cell(settings) for settings in candidates]
    runs, count = shared_runs(candidates), len(folds.pairs)
    problem: Problem
    done, total = 0.0, count * sum(map(cost, runs))

    def part(task: Task[None], group: list[int], size: float, what: str) -> Task[None]:
        reached = 0.0

        def reach(share: float) -> Progress:
            nonlocal done, reached
            done, reached = done + max(share - reached, 0) * size, max(reached, share)
            return Progress(min(done, total), total, what, tuple(cells))

        try:
            yield reach(0)
            yield from relay(task, lambda now: reach(now.fraction))
        except LcguiError as error:
            for index in group:
                cells[index] = cells[index].with_error(error)
        reach(1)

    def train(group: list[int]) -> Task[None]:
        nonlocal problem
        if group:
            run = yield from _train(problem, cells, group, folds.ranked)
            if chained:
                problem = registry.learner(run.settings.model).next_problem(problem, run)

    eager = []
    for settings, group in runs.items():
        kind = registry.learner(settings.model)
        if isinstance(kind, LazyLearner) and settings.threshold is None:
            task = _all_folds(kind, folds, settings, cells, group)
            yield from part(task, group, count * cost(settings), kind.searching)
        else:
            eager.append(settings)
    # Fold by fold, since the models keep the prepared features of the latest problem only.
    for fold in range(count):
        problem = folds.problem(fold)
        for settings in eager:
            what = f"Fold {fold + 1} of {count}: " * (count > 1) + settings_text.title(settings)
            working = [index for index in runs[settings] if not cells[index].failed]
            yield from part(train(working), working, cost(settings), what)
    return tuple(cells)


def _all_folds(
    kind: LazyLearner, folds: Folds, settings: Settings, cells: list[Cell], group: list[int]
) -> Task[None]:
    rankings: dict[tuple[int, int], dict[str, float]] = {}

    def rank(fold: int, place: int, known: np.ndarray, support: np.ndarray) -> None:
        actual = folds.data.codes[folds.pairs[fold][1]]
        positive = folds.problem(fold).positive
        rankings[fold, group[place]] = from_support(actual, known, support, positive)

    def record(finished: list[np.ndarray]) -> None:
        for fold in range(len(cells[group[0]].folds), len(finished)):
            problem = folds.problem(fold)
            for index, predicted in zip(group, finished[fold], strict=True):
                cells[index] = cells[index].with_fold(
                    fold_scores(problem, predicted) | rankings.get((fold, index), {})
                )

    def watch(progress: Progress) -> Progress:
        record(progress.partial or [])
        return progress

    steps = [_step(cells[index].settings) for index in group]
    task = kind.predict_folds(
        folds.data, folds.pairs, steps, settings, rank if folds.ranked else None
    )
    record((yield from relay(task, watch)))


def _score_model(model: Model, problem: Problem, ranked: bool) -> Task[dict[str, float | None]]:
    X, rows = problem.data.X, problem.validation
    if not ranked:
        return fold_scores(problem, (yield from chunked.predict(model, X, rows)))
    parts = yield from chunked.in_chunks(model.predict_with_support, X, rows, len(model.classes))
    predicted, support = map(np.concatenate, zip(*parts, strict=True))
    return fold_scores(problem, predicted, (model.classes, support))


def _train(problem: Problem, cells: list[Cell], group: list[int], ranked: bool) -> Task[Run]:
    """Train one run, and score each of its cells as soon as it has passed that cell's step."""
    waiting = sorted(group, key=lambda index: _step(cells[index].settings), reverse=True)

    def score(run: Run, reached: float, progress: Progress) -> Task[None]:
        while waiting and (step := _step(cells[waiting[-1]].settings)) < reached:
            index = waiting.pop()
            cell = cells[index].with_ending(*ending_at(run, step))
            if not cell.failed:
                task = _score_model(run.model_at(step), problem, ranked)
                cell = cell.with_fold((yield from relay(task, lambda _: progress)))
            cells[index] = cell

    with closing(registry.train(problem, cells[waiting[0]].settings, curves=False)) as training:
        try:
            while True:
                progress = next(training)
                if progress.partial is not None:
                    yield from score(progress.partial, progress.partial.steps[-1], progress)
                yield progress
        except StopIteration as end:
            yield from score(end.value, np.inf, Progress(1, 1))
            return end.value
