"""The pedestrian study: five experiments by 2-fold cross-validation, then one final test."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from lcgui.core.base.clock import now as working_time
from lcgui.core.base.errors import LcguiError
from lcgui.core.base.tasks import Progress, Task, relay
from lcgui.core.base.words import counted
from lcgui.core.comparing.comparison import Difference, paired_bootstrap
from lcgui.core.comparing.cross_validation import Cell, cost, fold_scores, score_cells, shared_runs
from lcgui.core.comparing.folds import Folds, Protocol, cross_validation
from lcgui.core.comparing.pedestrian_study.experiments import Experiment, Trial, experiments
from lcgui.core.data import copies, scores, splits
from lcgui.core.data.dataset import Dataset
from lcgui.core.data.problem import Problem
from lcgui.core.learning import chunked, evaluation
from lcgui.core.learning.evaluation import Evaluation
from lcgui.core.learning.fitted import Model
from lcgui.core.learning.registry import train
from lcgui.core.learning.settings import Settings

MODELS = ("logistic", "boosted")


@dataclass(frozen=True, eq=False)
class Chosen:
    """A model's best cell, trained on all training data and tested once."""

    trial: Trial
    cell: Cell
    evaluation: Evaluation
    remark: str
    """A warning about the result, or nothing."""

    @property
    def counts(self) -> dict[str, int]:
        """The test set's TN, FP, FN and TP."""
        scored = self.evaluation
        truth, predicted = scored.actual == scored.positive, scored.predicted == scored.positive
        counts = scores.confusion(truth, predicted, 2).ravel().tolist()
        return dict(zip(("TN", "FP", "FN", "TP"), counts, strict=True))


@dataclass(frozen=True)
class StudyData:
    """The description of the data in the study's report."""

    name: str
    features: int
    counts: dict[str, int]
    """The number of samples in each of the two classes."""
    positive: str
    notes: tuple[str, ...]
    test: str | None
    """The test set's name, or None if a part of the data was held out instead."""


@dataclass(frozen=True, eq=False)
class Study:
    """The results of a study. It holds only plain values, so that a project can save it."""

    settings: Settings
    data: StudyData
    trained: int
    tested: int
    folds: Protocol
    scored: tuple[tuple[Trial, Cell], ...]
    chosen: dict[str, Chosen]
    """The best cell of each model, by name. A model whose every cell failed is left out."""
    difference: Difference | None
    """AdaBoost's test F1 minus the single model's."""
    seconds: float
    earlier_looks: int = 0
    """How often the test set is known to have been scored before."""

    def __post_init__(self) -> None:
        whole = all(trial in self.cells for each in self.experiments for trial in each.trials)
        halves = len(self.folds.sizes) == 2 and min(min(self.folds.sizes)) > 0
        if not (whole and halves and self.chosen and self.chosen.keys() <= set(MODELS)):
            raise LcguiError("A study is damaged: some of its experiments are missing.")

    @cached_property
    def experiments(self) -> tuple[Experiment, ...]:
        return experiments(self.settings)

    @cached_property
    def cells(self) -> dict[Trial, Cell]:
        return dict(self.scored)

    def series(self, experiment: Experiment) -> dict[str, list[Cell]]:
        return {
            name: [self.cells[trial] for trial in trials]
            for name, trials in experiment.series.items()
        }

    def table(self) -> tuple[list[str], list[list[Any]]]:
        """Return a header, and a row for each cell and each final test, for export."""
        header = ["experiment", "series", "settings", *(scores.TITLES[x] for x in scores.SCORES)]
        rows = [
            [experiment.title, name, trial.title, *map(self.cells[trial].mean, scores.SCORES)]
            for experiment in self.experiments
            for name, trials in experiment.series.items()
            for trial in trials
        ]
        rows += [
            ["Final test", name, chosen.trial.title, *chosen.evaluation.scores.values()]
            for name, chosen in self.chosen.items()
        ]
        return header, rows

    @property
    def notes(self) -> list[str]:
        notes = [*self.folds.notes, *next(iter(self.chosen.values())).evaluation.notes]
        if self.data.test is None:
            notes.append(
                "The data has no test set, so this study used a fifth of it as one. "
                "To keep test samples out of all other work too, lock away a test share."
            )
        if self.earlier_looks:
            notes.append(
                f"The test set had been scored {counted(self.earlier_looks, 'time')} before. "
                "If that helped to choose the settings, these scores are too high."
            )
        return notes


class _Stages:
    """Reports the progress of each stage as that of the whole study."""

    def __init__(self, total: float) -> None:
        self.done, self.total = 0.0, total
        self.began = working_time()

    def stage(self, task: Task, size: float, what: str = "") -> Task:
        def restate(now: Progress) -> Progress:
            return Progress(self.done + now.fraction * size, self.total, what or now.what)

        result = yield from relay(task, restate)
        self.done += size
        return result


def study(
    data: Dataset,
    test: Dataset | None,
    settings: Settings,
    positive: int | None = None,
    shuffle: bool | None = None,
) -> Task[Study]:
    """Run the whole study. `settings` is `experiments.DEFAULTS`, with the user's changes."""
    whole = Problem.whole(data, positive)
    if whole.positive is None:
        present = np.count_nonzero(data.counts)
        raise LcguiError(f"The study needs two classes, and {data.name or 'this'} has {present}.")
    if settings.step_size is None:
        raise LcguiError("The study cannot use an automatic step size. Give a number.")
    positive = whole.positive
    if shuffle is None:
        shuffle = not data.ordered
    if test is None:
        ranks = splits.ranks_of(data, settings.seed, shuffle)
        training, test_rows = splits.holdout(ranks, splits.VALIDATION_SHARE)
        whole, tested = replace(whole, train=training), data
    else:
        tested = evaluation.matched(test, data)
        test_rows = np.arange(test.samples)
    if not len(test_rows) or data.counts[data.counts > 0].min() < 3:
        raise LcguiError("The study needs at least 3 samples of each class.")
    folds, notes = (yield from cross_validation(whole, 2, shuffle, settings.seed)), list(data.notes)
    if test is not None:
        whole = replace(whole, train=(yield from copies.training_rows(data, tested)))
        notes += copies.left_out_notes(data, len(whole.train))

    plan = experiments(settings)
    trials = list(dict.fromkeys(trial for experiment in plan for trial in experiment.trials))
    by_passes = [trial for trial in trials if not trial.updates]
    by_updates = [trial for trial in trials if trial.updates]
    candidates = [trial.settings for trial in by_passes]
    # The unit is a pass over one half. Until the choice is made, the final runs are a guess.
    work = 2 * sum(map(cost, shared_runs(candidates)))
    clock = _Stages(work + 2 * 16 * settings.iterations)
    scored = yield from clock.stage(score_cells(folds, candidates), work)
    cells = dict(zip(by_passes, scored, strict=True))
    cells |= yield from clock.stage(_score_updates(folds, by_updates), 0, "Single updates of SGD")

    samples = len(folds.pairs[0][0])
    best = {name: _best(cells, name, samples) for name in MODELS}
    picks = {name: trial for name, trial in best.items() if trial}
    if not picks:
        raise LcguiError(f"Every run of the study failed. {scored[0].message}")
    sizes = {trial: 2 * trial.passes(samples) for trial in picks.values()}
    clock.total = clock.done + sum(sizes.values())
    chosen = {}
    for name, trial in picks.items():
        fitting, what = _fit(whole, trial), f"Final test: {trial.title}"
        model, remark = yield from clock.stage(fitting, sizes[trial], "Training for the final test")
        scoring = evaluation.evaluate(model, tested, test_rows, whole.positive)
        if not remark and cells[trial].remark:
            remark = f"In cross-validation: {cells[trial].message}"
        tested_as = yield from clock.stage(scoring, 0, what)
        chosen[name] = Chosen(trial, cells[trial], tested_as, remark)
    difference = None
    if len(chosen) == len(MODELS):
        single, boosted = (chosen[name].evaluation for name in MODELS)
        resampling = paired_bootstrap(boosted, single, "f1", settings.seed)
        difference = yield from clock.stage(resampling, 0)
    return Study(
        settings=settings,
        data=_study_data(data, test, positive, notes),
        trained=len(whole.train),
        tested=len(test_rows),
        folds=folds.protocol,
        scored=tuple(cells.items()),
        chosen=chosen,
        difference=difference,
        seconds=working_time() - clock.began,
    )


def _study_data(data: Dataset, test: Dataset | None, positive: int, notes: list[str]) -> StudyData:
    names = data.class_names
    counts = {names[code]: int(data.counts[code]) for code in np.flatnonzero(data.counts)}
    return StudyData(
        data.name, data.features, counts, names[positive], tuple(notes),
        test.name if test else None,
    )  # fmt: skip


def _best(cells: dict[Trial, Cell], model: str, samples: int) -> Trial | None:
    """Return the model's trial with the highest F1. A tie goes to the cheaper one."""
    return min(
        (
            trial
            for trial, cell in cells.items()
            if trial.settings.model == model and not cell.failed
        ),
        key=lambda trial: (
            -np.nan_to_num(cells[trial].mean("f1")).round(12),
            trial.passes(samples),
        ),
        default=None,
    )


def _fit(problem: Problem, trial: Trial) -> Task[tuple[Model, str]]:
    if trial.updates:
        from lcgui.core.linear.losses import LOGISTIC
        from lcgui.core.linear.training import after_updates

        return (yield from after_updates(LOGISTIC, problem, trial.settings, [trial.updates]))[0], ""
    run = yield from train(problem, trial.settings, curves=False)
    return run.model, run.message if run.status in ("unstable", "diverged") else ""


def _score_updates(folds: Folds, trials: Sequence[Trial]) -> Task[dict[Trial, Cell]]:
    cells = {trial: Cell(trial.settings, status="unconverged") for trial in trials}
    for fold in range(len(folds.pairs)):
        problem = folds.problem(fold)
        for trial in trials:
            try:
                model, _ = yield from _fit(problem, trial)
                predicted = yield from chunked.predict(model, folds.data.X, problem.validation)
                cells[trial] = cells[trial].with_fold(fold_scores(problem, predicted))
            except LcguiError as error:
                cells[trial] = cells[trial].with_error(error)
    return cells
