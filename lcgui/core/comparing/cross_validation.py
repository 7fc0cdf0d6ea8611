"""Scoring many settings on the same folds, with as few runs as possible.

Settings that differ only along their model's axis are all scored from the longest of their runs.
A search for the best settings drops those that are hopeless after the first folds.
"""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, replace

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
_HOPELESS_ERRORS = 2.5
"""How many standard errors behind the best a cell must be, to be dropped."""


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
    cells = [Cell(settings) for settings in candidates]
    runs, count = shared_runs(candidates), len(folds.pairs)
    problems = [folds.problem(fold) for fold in range(count)]
    shares: dict[object, float] = {}
    total, what = count * sum(map(cost, runs)), ""
    apart: list[list[Cell]] = []  # the cells of each fold that is running beside others

    def joined() -> tuple[Cell, ...]:
        return tuple(map(Cell.followed_by, cells, *apart)) if apart else tuple(cells)

    def progress(_: object = None) -> Progress:
        return Progress(min(sum(list(shares.values())), total), total, what, joined())

    def part(task: Task[None], group: list[int], size: float, into: list[Cell]) -> Task[None]:
        shares[task] = 0
        try:
            with closing(task):
                for now in task:
                    shares[task] = max(shares[task], now.fraction * size)
                    yield now
        except LcguiError as error:
            for index in group:
                into[index] = into[index].with_error(error)
        shares[None] = shares.get(None, 0) + size
        del shares[task]

    def train(fold: int, settings: Settings, into: list[Cell]) -> Task[None]:
        nonlocal what
        what = f"Fold {fold + 1} of {count}: " * (count > 1) + settings_text.title(settings)
        yield Progress(0, 1)
        if group := [index for index in runs[settings] if not cells[index].failed]:
            run = yield from _train(problems[fold], into, group, folds.ranked)
            if best_by:
                problems[fold] = registry.learner(settings.model).next_problem(problems[fold], run)

    def worker(jobs: Iterator[tuple[int, Settings, list[Cell]]]) -> Task[None]:
        for fold, settings, into in jobs:
            yield from part(train(fold, settings, into), runs[settings], cost(settings), into)

    eager = []
    for settings, group in runs.items():
        kind = registry.learner(settings.model)
        if isinstance(kind, LazyLearner) and settings.threshold is None:
            task, what = _all_folds(kind, folds, settings, cells, group), kind.searching
            yield progress()
            yield from relay(part(task, group, count * cost(settings), cells), progress)
        else:
            eager.append(settings)
    size = Size.of(folds.data)
    most = min((registry.learner(x.model).runs_together(size) for x in eager), default=1)
    workers, fold = min(most, threads.CORES), 0
    # Fold by fold, since the models keep the prepared features of the latest problem only. Several
    # folds go together only to fill the cores, and never the first two of a search.
    while fold < count and eager:
        several = workers > 1 and not (best_by and fold < 2 and len(eager) > 1)
        stage = range(fold, count if several else fold + 1)
        if workers == 1:
            yield from relay(worker((fold, x, cells) for x in eager), progress)
        else:
            apart = [[Cell(cell.settings) for cell in cells] for _ in stage]
            jobs = [(at, settings, apart[at - fold]) for at in stage for settings in eager]
            yield from relay(run_tasks(worker, jobs, workers), progress)
            cells[:], apart = joined(), []
        problems[fold], fold = folds.problem(fold), stage.stop
        if best_by and fold <= 2:
            hopeful = _hopeful(cells, folds, best_by)
            total -= (count - fold) * sum(cost(x) for x in eager if not hopeful[runs[x]].any())
            eager = [settings for settings in eager if hopeful[runs[settings]].any()]
    return tuple(cells)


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
