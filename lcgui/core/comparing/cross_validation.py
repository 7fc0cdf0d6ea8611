"""Scoring many settings on the same folds, with as few runs as possible.

Settings that differ only along their model's axis are all scored from the longest of their runs.
A search for the best settings drops those that are hopeless after the first folds.
"""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from itertools import product

import numpy as np

from lcgui.core.base import threads
from lcgui.core.base.errors import LcguiError
from lcgui.core.base.pacing import run_tasks
from lcgui.core.base.tasks import Progress, Task, relay
from lcgui.core.comparing.folds import Folds
from lcgui.core.comparing.rankings import from_support
from lcgui.core.data import scores
from lcgui.core.data.problem import Problem
from lcgui.core.learning import chunked, registry, settings_text
from lcgui.core.learning.convergence import ending_at
from lcgui.core.learning.declaration import LazyLearner, Size
from lcgui.core.learning.fitted import Model
from lcgui.core.learning.run import Run, Status
from lcgui.core.learning.settings import Settings

_WORSE: tuple[Status, ...] = ("converged", "unconverged", "unstable", "diverged")
_DECIDING_FOLDS = 2
_HOPELESS_ERRORS = 1.5
"""How many of a score's standard errors behind the best a cell must be, to be dropped.

Cells are scored on the same rows, so the error of their difference is smaller than that.
"""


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

    def followed_by(self, *later: "Cell") -> "Cell":
        """Return the cell with the outcomes of later folds, up to the first that has none yet."""
        cell = self
        for one in later:
            if cell.failed or not (one.folds or one.failed):
                break
            if one.failed:
                return replace(one, folds=cell.folds)
            cell = cell.with_fold(*one.folds).with_ending(one.status, one.message)
        return cell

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
    folds: Folds, candidates: Sequence[Settings], best_by: str = ""
) -> Task[tuple[Cell, ...]]:
    """Score every candidate on every fold. One that cannot be trained fails alone.

    With `best_by`, they are one model's grid, of which only the best by that score is wanted. A run
    may then start where the last one ended (see `Learner.next_problem`), and hopeless runs get only
    the first folds.
    """
    scoring, count = _Scoring(folds, candidates, chained=bool(best_by)), len(folds.pairs)
    runs = []
    for settings in scoring.runs:
        kind = registry.learner(settings.model)
        if isinstance(kind, LazyLearner) and settings.threshold is None:
            yield from scoring.all_folds(kind, settings)
        else:
            runs.append(settings)
    size = Size.of(folds.data)
    most = min((registry.learner(x.model).runs_together(size) for x in runs), default=1)
    workers, fold = min(most, threads.CORES), 0
    # Fold by fold, since the models keep the prepared features of the latest problem only. Several
    # folds go together only to fill the cores, and only when no run can be dropped any more.
    while fold < count and runs:
        may_drop = best_by and fold < _DECIDING_FOLDS and len(runs) > 1
        stage = range(fold, count if workers > 1 and not may_drop else fold + 1)
        yield from scoring.some_folds(stage, runs, workers)
        fold = stage.stop
        if may_drop:
            hopeful = _hopeful(scoring.cells, folds, best_by)
            dropped = [run for run in runs if not hopeful[scoring.runs[run]].any()]
            scoring.total -= (count - fold) * sum(map(cost, dropped))
            runs = [run for run in runs if run not in dropped]
    return tuple(scoring.cells)


class _Scoring:
    """The cells so far, and the progress of the runs that score them."""

    def __init__(self, folds: Folds, candidates: Sequence[Settings], chained: bool) -> None:
        self.cells, self.runs = list(map(Cell, candidates)), shared_runs(candidates)
        self.total = len(folds.pairs) * sum(map(cost, self.runs))
        self._folds, self._chained, self._what = folds, chained, ""
        self._done: dict[object, float] = {}
        """The work that is done, by task."""
        self._apart: list[list[Cell]] = []
        """The cells of each fold that is running. They join `cells` in the order of the folds."""

    def _joined(self) -> list[Cell]:
        return list(map(Cell.followed_by, self.cells, *self._apart)) if self._apart else self.cells

    def _progress(self, _: object = None) -> Progress:
        done = min(sum(list(self._done.values())), self.total)
        return Progress(done, self.total, self._what, tuple(self._joined()))

    def _counted(
        self, task: Task[None], group: list[int], work: float, cells: list[Cell]
    ) -> Task[None]:
        """Run a task and count its work. If it fails, only its own cells do."""
        key = object()
        try:
            with closing(task):
                yield Progress(0, 1)
                for now in task:
                    self._done[key] = max(self._done.get(key, 0), now.fraction * work)
                    yield now
        except LcguiError as error:
            for index in group:
                cells[index] = cells[index].with_error(error)
        self._done[key] = work

    def all_folds(self, kind: LazyLearner, settings: Settings) -> Task[None]:
        group, self._what = self.runs[settings], kind.searching
        task = _all_folds(kind, self._folds, settings, self.cells, group)
        work = len(self._folds.pairs) * cost(settings)
        return relay(self._counted(task, group, work, self.cells), self._progress)

    def some_folds(self, stage: range, runs: list[Settings], workers: int) -> Task[None]:
        count, problems = len(self._folds.pairs), {at: self._folds.problem(at) for at in stage}
        self._apart = [[Cell(cell.settings) for cell in self.cells] for _ in stage]

        def train(fold: int, group: list[int], cells: list[Cell]) -> Task[None]:
            if group:
                run = yield from _train(problems[fold], cells, group, self._folds.ranked)
                if self._chained:
                    kind = registry.learner(run.settings.model)
                    problems[fold] = kind.next_problem(problems[fold], run)

        def worker(jobs: Iterator[tuple[int, Settings]]) -> Task[None]:
            for fold, settings in jobs:
                title = settings_text.title(settings)
                self._what = f"Fold {fold + 1} of {count}: " * (count > 1) + title
                group = [index for index in self.runs[settings] if not self.cells[index].failed]
                cells = self._apart[fold - stage.start]
                yield from self._counted(train(fold, group, cells), group, cost(settings), cells)

        jobs = list(product(stage, runs))
        task = worker(iter(jobs)) if workers == 1 else run_tasks(worker, jobs, workers)
        yield from relay(task, self._progress)
        self.cells, self._apart = self._joined(), []


def _hopeful(cells: list[Cell], folds: Folds, score: str) -> np.ndarray:
    """Say which cells could yet be the best, from the folds so far.

    A score's standard error is taken as that of a share of the rows that decide it: all the scored
    rows for accuracy, and otherwise those of the smallest class.
    """
    done = max(len(cell.folds) for cell in cells)
    means = np.array([cell.mean(score) if len(cell.folds) == done else -1 for cell in cells])
    if not done or np.isnan(means).all():
        return np.ones(len(cells), bool)
    counts = np.bincount(folds.data.codes[np.concatenate([x for _, x in folds.pairs[:done]])])
    rows = counts.sum() if score == "accuracy" else counts[counts > 0].min()
    best = np.nanmax(means)
    error = ((best * (1 - best) + 2 / rows) / rows) ** 0.5
    return ~(means < best - _HOPELESS_ERRORS * error)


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
