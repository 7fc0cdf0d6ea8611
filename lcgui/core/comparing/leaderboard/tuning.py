"""Fills a leaderboard: tunes each model over its grid, on each kind of feature, quickest first."""

import itertools
from collections.abc import Callable, Iterator, Sequence
from dataclasses import asdict, replace
from functools import partial
from typing import NamedTuple

import numpy as np

from lcgui.core.base import clock
from lcgui.core.base.errors import LcguiError
from lcgui.core.base.pacing import scale_progress
from lcgui.core.base.tasks import Progress, Task
from lcgui.core.comparing import cross_validation, sweep
from lcgui.core.comparing.folds import Folds
from lcgui.core.comparing.leaderboard.board import BASELINE, Entry, Leaderboard
from lcgui.core.data import scores
from lcgui.core.data.dataset import Dataset
from lcgui.core.document import Document, opening
from lcgui.core.features import image, pictures
from lcgui.core.learning import registry, settings_text
from lcgui.core.learning.declaration import Size
from lcgui.core.learning.library_declaration import LibraryLearner
from lcgui.core.learning.settings import PARAMS, Settings

_RETRIES, _LONGER = 2, 4
"""How often unconverged best settings are trained again, and by what factor iterations grow."""
_MOST_READ = 100_000_000_000
"""The limit on values times iterations. Above it, there is only one retry."""
_RUNS_A_FOLD = 20
MOST_SECONDS = 90
"""A model that scikit-learn trains is left out if one setting would take longer on the folds."""


class _PendingRow(NamedTuple):
    """A row that is still to be computed."""

    empty: Entry
    work: float
    compute: Callable[[Folds], Task[Entry]] | None


def grid_settings(model: str, data: Dataset, seed: int = 0) -> list[Settings]:
    """Return every combination in a model's default grid."""
    grid = registry.learner(model).grid(data)
    return [
        Settings(model, **{"seed": seed, **dict(zip(grid, values, strict=True))})
        for values in itertools.product(*grid.values())
    ]


def leaderboard(
    folds: Folds,
    score: str | None = None,
    seed: int = 0,
    models: Sequence[str] = (),
    all_features: bool = True,
) -> Task[Leaderboard]:
    """Tune and score some models, or all.

    Each progress report has the rows so far as its `partial`. If one row fails, the others go on.
    """
    from scipy.special import stdtrit

    folds, score = (
        replace(folds, ranked=True, runs=_RUNS_A_FOLD),
        score or scores.main_score(folds.data.counts),
    )
    kinds, notes = _feature_kinds(folds.data)
    if not all_features and folds.data.images is not None:
        kinds, notes = [folds.data.layout.kind], ()
    slow = {x for x in kinds if x and x != folds.data.layout.kind and image.feature(x).slow}
    waiting = sorted(
        _rows(folds, kinds, models, score, seed),
        key=lambda x: (x.empty.skipped, x.empty.features in slow, x.work),
    )
    protocol, critical = folds.protocol, float(stdtrit(len(folds.pairs) - 1, 0.975))
    assert protocol.baseline is not None
    other = "f1" if protocol.baseline.answer(score) == protocol.baseline.majority else "accuracy"
    answer, other_answer = map(protocol.baseline.answer, (score, other))
    always = f"always predicts “{answer}”"
    always += f" (or “{other_answer}” for {scores.TITLES[other]})" * (other_answer != answer)
    baseline = Entry(BASELINE, folds=folds.baseline_scores(), message=always)
    board = Leaderboard(score, protocol, (baseline,), len(waiting) + 1, critical, notes)
    folds_by_feature = {"": folds}

    def row(pending: _PendingRow) -> Task[Entry]:
        if pending.compute is None:
            return pending.empty
        if (kind := pending.empty.features) not in folds_by_feature:
            data = yield from pictures.with_features(folds.data, kind)
            folds_by_feature[kind] = replace(folds, data=data)
        return (yield from pending.compute(folds_by_feature[kind]))

    done, total = 0.0, sum(pending.work for pending in waiting)
    for pending in waiting:
        yield Progress(done, total, pending.empty.title, board)
        try:
            span = done, done + pending.work, total, pending.empty.title, board
            entry = yield from scale_progress(row(pending), *span)
        except LcguiError as error:
            entry = replace(pending.empty, message=str(error))
        except MemoryError:
            entry = replace(pending.empty, message="There is not enough memory for it.")
        board, done = replace(board, entries=(*board.entries, entry)), done + pending.work
    return board


def _feature_kinds(data: Dataset) -> tuple[list[str], tuple[str, ...]]:
    """Return the image features to try, or [""] for a table, and a note on each one left out."""
    if data.images is None:
        return [""], ()
    kinds = [x for x in image.names() if x == data.layout.kind or image.feature(x).ready]
    absent = (image.feature(name).title for name in image.names() if name not in kinds)
    return kinds, tuple(f"Left out: {title}, which would need a download." for title in absent)


def _rows(
    folds: Folds, kinds: list[str], models: Sequence[str], score: str, seed: int
) -> Iterator[_PendingRow]:
    data, shape = folds.data, folds.data.layout.image_shape
    for kind, model in itertools.product(kinds, models or registry.learners()):
        width = image.feature(kind).count(shape) if kind and shape else data.features
        size = Size(len(folds.pairs[0][0]), width, Size.of(data).classes)
        learner, empty = registry.learner(model), Entry(model, kind)
        runs = cross_validation.shared_runs(grid_settings(model, data, seed))
        each = [len(folds.pairs) * learner.likely_seconds(run, size) for run in runs]
        seconds = sum(each)
        if isinstance(learner, LibraryLearner) and max(each) > MOST_SECONDS and not models:
            message = f"It may take {seconds / 60:,.0f} min to tune. Try it in Explore."
            yield _PendingRow(replace(empty, message=message, skipped=True), 0, None)
        else:
            yield _PendingRow(empty, seconds, partial(_tuned, empty, score, seed))


def _tuned(empty: Entry, score: str, seed: int, folds: Folds) -> Task[Entry]:
    began, grid = clock.now(), registry.learner(empty.model).grid(folds.data)
    scoring = cross_validation.score_cells(
        folds, grid_settings(empty.model, folds.data, seed), best_by=score
    )
    tried = yield from scale_progress(scoring, 0, 0.8, 1, "")
    best = sweep.best_cell(tried, score)
    if best and len(best.folds) < len(folds.pairs):  # those that were ahead of it failed later
        again = cross_validation.score_cells(folds, [x.settings for x in tried if not x.failed])
        best = sweep.best_cell((yield from scale_progress(again, 0.8, 0.8, 1, "")), score)
    if best is None:
        undefined = f"Its {scores.TITLES[score]} is undefined on every fold."
        raise LcguiError(next((cell.message for cell in tried if cell.failed), undefined))
    for retry in range(_RETRIES if registry.learner(empty.model).convex else 0):
        if best.status != "unconverged" or "iterations" not in settings_text.in_use(best.settings):
            break
        longer = replace(best.settings, iterations=best.settings.iterations * _LONGER)
        if retry and longer.iterations * folds.data.X.size > _MOST_READ:
            break
        again = cross_validation.score_cells(folds, [longer])
        (cell,) = yield from scale_progress(again, 0.8 + retry / 10, 0.9 + retry / 10, 1, "")
        best = best if np.isnan(cell.mean(score)) else cell
    tuned = [
        name
        for name in dict.fromkeys((*grid, "iterations"))
        if len(grid.get(name, ())) > 1 or getattr(best.settings, name) != PARAMS[name].default
    ]
    return replace(
        empty,
        settings=best.settings,
        tuned=tuple(tuned),
        folds=best.folds,
        seconds=clock.now() - began,
        status=best.status,
        message=best.message,
    )


def data_for(entry: Entry, data: Dataset) -> Task[Dataset]:
    """Return the data with the features that a row used."""
    if entry.features and data.images is not None:
        return (yield from pictures.with_features(data, entry.features))
    return data


def with_entry_model(document: Document, entry: Entry, data: Dataset) -> Document:
    """Return the document with a row's model. `data` comes from `data_for` that row."""
    assert entry.settings is not None
    if data is not document.data:
        document = opening.with_features(document, data)
    return replace(document.tuned(**asdict(entry.settings)), start=None)
