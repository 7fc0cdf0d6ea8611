"""A run of a model that is made of trees: growing them, and scoring each step."""

import weakref
from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from lcgui.core.base import clock, limits
from lcgui.core.base.pacing import slices, without_progress
from lcgui.core.base.tasks import Progress, Task, finish
from lcgui.core.base.words import counted
from lcgui.core.data.problem import Problem
from lcgui.core.data.scores import confusion
from lcgui.core.features.preprocess import Preprocessor, learn
from lcgui.core.learning import library
from lcgui.core.learning.checks import require_two_classes
from lcgui.core.learning.curves import Curves
from lcgui.core.learning.declaration import Size
from lcgui.core.learning.library_declaration import LibraryLearner
from lcgui.core.learning.run import Run
from lcgui.core.learning.settings import Settings
from lcgui.core.learning.thresholds import cutoff_for
from lcgui.core.learning.weighting import class_weights
from lcgui.core.linear.model import class_numbers
from lcgui.core.trees.model import TreeModel
from lcgui.core.trees.nodes import Trees

_NODE_BYTES = 28
_COPIES = 3
"""How many copies of the nodes exist while they are joined."""
_latest: "weakref.WeakKeyDictionary[Problem, tuple[Settings, TreeModel, dict[str, np.ndarray]]]"
_latest = weakref.WeakKeyDictionary()
"""The last finished run with curves. It serves every smaller number of trees."""


class Growth(NamedTuple):
    """How a kind of model grows its trees: see the same names in `TreeLearner`."""

    model_type: type[TreeModel]
    grow: Callable[[np.ndarray, np.ndarray, Settings, bool], Iterator[dict[str, Any]]]
    stays_here: Callable[[Settings, Size, bool], bool]


def _scaling(standardizer: Preprocessor) -> Preprocessor:
    """Standardise only the features whose differences scikit-learn's trees would lose.

    They work in float32, and take values that are closer than 1e-7 as equal.
    """
    mean, scale = standardizer.mean, standardizer.scale
    lost = (scale < 1e-4 * np.maximum(abs(mean), 1)) | (scale > 1e30)
    return replace(standardizer, mean=np.where(lost, mean, 0), scale=np.where(lost, scale, 1))


def needs_scaling(problem: Problem) -> bool:
    return bool((_scaling(finish(learn(problem.data.X, problem.train))).scale != 1).any())


def train(
    kind: LibraryLearner, growth: Growth, problem: Problem, settings: Settings, scored: bool
) -> Task[Run]:
    require_two_classes(problem)
    seconds, began = kind.check_time(problem, settings), clock.now()
    wanted = settings.trees if "trees" in kind.params else 1
    key = replace(settings, trees=1) if kind.covers_shorter_runs(settings) else settings
    shown: Run | None = None
    if scored and (latest := _latest.get(problem)) and latest[0] == key:
        shown = _run(problem, settings, latest[1].first(wanted), latest[2], wanted)
        if latest[1].rounds >= wanted:
            return shown
        yield Progress(0, wanted, "Growing trees", shown, preview=True)

    size = Size(len(problem.train), problem.data.features, len(problem.classes))
    boosting = not growth.model_type.averaged
    if not boosting:
        leaves = min(size.samples / settings.min_leaf, 2 ** min(settings.max_depth or 99, 99))
        _check_memory(1, 2 * leaves * (_NODE_BYTES + 8 * size.classes))
    scaling = _scaling((yield from without_progress(learn(problem.data.X, problem.train))))
    dtype = np.float64 if boosting else np.float32
    X, y = yield from without_progress(library.samples(problem, scaling, dtype))
    cutoff = yield from cutoff_for(kind.train, problem, settings, "probability")
    fields: dict[str, Any] = {
        "preprocessor": scaling.unscaled(), "classes": problem.classes, "cutoff": cutoff,
        "start": np.zeros(size.classes), "feature_names": problem.data.feature_names,
    }  # fmt: skip
    tally = _Tally(problem, settings, scored, boosting)
    parts: list[Trees] = []
    rounds = 0

    def progress() -> Progress:
        done = rounds or wanted * library.guessed_share(clock.now() - began, seconds) * (not scored)
        return Progress(done, wanted, "Growing trees", shown, preview=len(parts) == 1)

    here = growth.stays_here(settings, size, scored)
    with closing(library.parts(growth.grow, (X, y, settings, scored), here)) as growing:
        for grown in growing:
            if grown is not None:
                parts.append(trees := _in_data_units(grown["trees"], scaling))
                fields.update(grown, trees=trees)
                new = growth.model_type(**fields)
                rounds += new.rounds
                bytes_each = sum(x.nbytes for x in trees.arrays().values()) / new.rounds
                _check_memory(wanted, bytes_each)
                yield from (progress() for _ in tally.add(new))
                # Joining copies every node, so it waits until there are clearly more.
                is_due = scored and (shown is None or rounds >= 1.3 * shown.steps[-1])
                if is_due or rounds == wanted:
                    model = replace(new, trees=Trees.joined(parts)).trained_on(problem)
                    shown = _run(problem, settings, model, tally.curves.lines, wanted)
            if rounds < wanted:
                yield progress()
    assert shown is not None
    if scored:
        _latest.clear()
        _latest[problem] = key, model, tally.curves.lines
    return shown


def _check_memory(rounds: int, bytes_each: float) -> None:
    remedy = "Use fewer trees, or limit the depth." if rounds > 1 else "Limit the depth."
    limits.check_memory(f"Growing {counted(rounds, 'tree')}", _COPIES * rounds * bytes_each, remedy)


def _in_data_units(trees: Trees, scaling: Preprocessor) -> Trees:
    scale, mean = scaling.scale[trees.feature], scaling.mean[trees.feature]
    return replace(trees, threshold=trees.threshold * scale + mean)


def _run(
    problem: Problem,
    settings: Settings,
    model: TreeModel,
    lines: dict[str, np.ndarray],
    wanted: int,
) -> Run:
    steps = model.steps
    curves = {name: line[: len(steps)] for name, line in lines.items()}
    run = Run(problem, settings, model, model.at_step, steps, curves, "running", "", 0)
    return run if model.rounds < wanted else replace(run, status="converged", message=model.summary)


class _Tally:
    """Scores each step of a run, as its trees arrive."""

    def __init__(self, problem: Problem, settings: Settings, scored: bool, with_loss: bool) -> None:
        self._problem, self._scored = problem, scored
        self._names = ("loss",) * (with_loss and scored)
        self._most, self._done = settings.trees, 0
        self._weights = class_weights(problem, settings)
        self._sums: dict[int, np.ndarray] = {}
        self.curves = Curves(problem, 0, (), False)

    def add(self, new: TreeModel) -> Iterator[None]:
        """Score the steps of the newest trees. Yield after each block of rows."""
        problem, steps, classes = self._problem, len(new.steps), len(new.classes)
        if not self._done:
            self.curves = Curves(problem, max(self._most, steps), self._names, self._scored)
            for column, rows in self.curves.rows.items():
                self._sums[column] = np.tile(new.start, (len(rows), 1))
        for column, rows in self.curves.rows.items():
            sums = self._sums[column]
            targets = class_numbers(new.classes, problem.data.codes[rows])
            weights = np.ones(len(rows)) * (targets < classes)
            if self._weights is not None:
                weights *= self._weights[problem.data.codes[rows]]
            counts, losses = np.zeros((steps, 2, classes), np.int64), np.zeros(steps)
            for part in slices(len(rows), new.block_rows):
                staged = new.staged(problem.data.X, rows[part], sums[part], self._done)
                for step, (codes, support) in enumerate(staged):
                    table = confusion(targets[part], new.classes.searchsorted(codes), classes + 1)
                    counts[step] += table.diagonal()[:-1], table.sum(0)[:-1]
                    if self._names:
                        own = support[np.arange(len(codes)), targets[part] % classes]
                        losses[step] -= weights[part] @ np.log(own.clip(1e-300))
                if part.stop < len(rows):
                    yield
            self.curves.score(column, self._done, counts)
            if self._names and weights.any():
                self.curves.lines["loss"][self._done :][:steps, column] = losses / weights.sum()
        self._done += steps
