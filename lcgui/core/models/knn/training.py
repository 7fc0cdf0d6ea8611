"""A run of kNN, whose curves are against k, and its predictions on folds."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from lcgui.core.base.limits import check_memory
from lcgui.core.base.pacing import scale_progress
from lcgui.core.base.tasks import Progress, Task, relay
from lcgui.core.data.dataset import Dataset
from lcgui.core.data.problem import Problem
from lcgui.core.learning.curves import Curves, timed
from lcgui.core.learning.run import TIED, Run
from lcgui.core.learning.settings import Settings
from lcgui.core.models.knn import votes
from lcgui.core.models.knn.choosing_k import count_predictions, curve_steps, folds_partition
from lcgui.core.models.knn.model import SEARCHING, fit, fitting, predict_ks, standardizes

if TYPE_CHECKING:
    from lcgui.core.learning.declaration import SupportSink


def cross_predict(
    data: Dataset,
    folds: Sequence[tuple[np.ndarray, np.ndarray]],
    ks: Sequence[int],
    settings: Settings,
    support: "SupportSink | None" = None,
) -> Task[list[np.ndarray]]:
    """Run `predict_ks` for each fold of (training rows, validation rows).

    Each progress report's `partial` is the finished folds.
    """
    held_out = sum(len(held) for _, held in folds)
    what = f"Trying {len(ks):,} values of k on {held_out:,} samples"
    check_memory(what, 4 * len(ks) * held_out, "Try fewer values.")

    def share_votes(fold: int, classes: np.ndarray, labels: np.ndarray) -> None:
        if support is not None:
            for place, k in enumerate(ks):
                voters = labels[:, :k]
                support(
                    fold,
                    place,
                    classes,
                    votes.count_votes(voters, len(classes))[1] / voters.shape[1],
                )

    if not standardizes(data, settings) and folds_partition(data, folds, max(ks)):
        whole = fit(Problem.whole(data), settings)
        if whole.scaler is None and whole.index.shares_pairs(max(ks)):
            task = whole.index.search_across([held for _, held in folds], max(ks))
            found = yield from relay(task, lambda now: replace(now, what=SEARCHING, partial=[]))
            for fold, one in enumerate(found if support else ()):
                share_votes(fold, whole.classes, whole.labels[one])
            return [whole.classes[votes.winners(whole.labels[one], np.array(ks))] for one in found]

    results: list[np.ndarray] = []

    def each() -> Task[None]:
        for fold, (rows, held) in enumerate(folds):
            place = fold, fold, len(folds), SEARCHING
            if fold:
                yield Progress(*place[1:])
            model = yield from scale_progress(fitting(Problem(data, rows), settings), *place)
            voters: list[np.ndarray] = []
            task = predict_ks(model, data.X, ks, held, voters if support else None)
            results.append((yield from scale_progress(task, fold, fold + 1, len(folds), SEARCHING)))
            if voters:
                share_votes(fold, model.classes, np.concatenate(voters))

    yield from relay(each(), lambda now: replace(now, partial=results[:]))
    return results


def train(problem: Problem, settings: Settings, curves: bool = True) -> Task[Run]:
    """Train a run. In its training curves, each sample is its own nearest neighbour."""
    return timed(_train(problem, settings, curves))


def _train(problem: Problem, settings: Settings, scored: bool) -> Task[Run]:
    model = yield from fitting(problem, settings)
    count = len(model.rows)
    steps = curve_steps(problem, settings.k) if scored else np.union1d(model.k, settings.k)
    curves = Curves(problem, len(steps), (TIED,) * scored, scored)
    message = f"The {model.k:,} nearest of {count:,} training samples vote."
    if settings.k > count:
        message = f"k is above the number of training samples, so all {count:,} of them vote."
    elif model.k == 1:
        message = f"The nearest of {count:,} training samples gives the class."
    settings = replace(settings, standardize=model.standardized)
    run = Run(problem, settings, model, model.with_k, steps, curves.lines, "converged", message, 0)

    done, total = 0, sum(map(len, curves.rows.values()))
    for column, rows in reversed(curves.rows.items()):  # validation, which matters more, is first
        lines = {name: line.copy() for name, line in curves.lines.items()}
        so_far = replace(run, curves=lines, status="running")
        task = count_predictions(model, problem.data, rows, np.minimum(steps, count))
        counts, ties = yield from scale_progress(
            task, done, done + len(rows), total, SEARCHING, so_far
        )
        curves.score(column, 0, counts)
        curves.lines[TIED][:, column] = ties / len(rows)
        done += len(rows)
    return run
