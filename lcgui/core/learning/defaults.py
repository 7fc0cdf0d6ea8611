"""What a model gets without writing it: a run, regions, an explanation and values to try."""

from dataclasses import replace
from typing import Any

import numpy as np

from lcgui.core.base.errors import LcguiError
from lcgui.core.base.pacing import stretch
from lcgui.core.base.tasks import Task
from lcgui.core.data.dataset import Dataset
from lcgui.core.data.grid import Grid, Regions
from lcgui.core.data.problem import Problem
from lcgui.core.learning import evaluation
from lcgui.core.learning.curves import Curves, timed
from lcgui.core.learning.declaration import Learner
from lcgui.core.learning.explanation import Explanation, ExplanationTable, by_threshold, number
from lcgui.core.learning.fitted import Model
from lcgui.core.learning.run import Run
from lcgui.core.learning.settings import PARAMS, Settings
from lcgui.core.learning.thresholds import cutoff_for

_STRIDES = 32, 16, 8, 4, 2, 1


def train(kind: Learner, problem: Problem, settings: Settings, scored: bool) -> Task[Run]:
    """A run of one step, from `Learner.fit`."""
    return timed(_train(kind, problem, settings, scored))


def _train(kind: Learner, problem: Problem, settings: Settings, scored: bool) -> Task[Run]:
    require_two_classes(problem)
    if "standardize" in kind.params:
        settings = replace(settings, standardize=kind.standardizes(problem.data, settings))
    model, curves = kind.fit(problem, settings), Curves(problem, 1, (), scored)
    model = model.with_cutoff((yield from cutoff_for(problem, settings, model.measure)))
    for column, rows in curves.rows.items():
        table = (yield from evaluation.evaluate(model, problem.data, rows)).confusion
        counts = np.stack([table.diagonal(), table.sum(0)])
        curves.score(column, 0, counts[None, :, problem.classes])
    steps = np.array([kind.last_step(settings)])
    return Run(problem, settings, model, lambda _: model, steps, curves.lines, "converged", "", 0)


def require_two_classes(problem: Problem) -> None:
    if len(problem.classes) < 2:
        has = "only one class" if len(problem.classes) else "no samples"
        raise LcguiError(f"This model needs two classes or more, but the training data has {has}.")


def regions(model: Model, grid: Grid) -> Task[Regions]:
    """From coarse to fine, since `predict` may be slow. The picture so far is the `partial`."""
    codes, done, shown = np.zeros(grid.shape, np.uint16), np.zeros(grid.shape, bool), None
    for stride in _STRIDES:
        rows, columns = (stride * at for at in np.nonzero(~done[::stride, ::stride]))
        asking = evaluation.predict(model, np.column_stack([grid.xs[columns], grid.ys[rows]]))
        span = (before := int(done.sum())), before + len(rows), done.size
        codes[rows, columns] = yield from stretch(asking, *span, "Drawing the regions", shown)
        done[::stride, ::stride] = True
        spread = codes[::stride, ::stride].repeat(stride, 0).repeat(stride, 1)
        shown = Regions(grid, spread[: len(codes), : codes.shape[1]].copy(), rough=stride > 1)
    assert shown is not None
    return shown


def explanation(model: Model, point: np.ndarray, names: list[str]) -> Explanation:
    (code,), (support,) = model.predict_with_support(point[None])
    winner, classes = int(code), model.classes.tolist()
    place = classes.index(winner)
    rows = [(names[code], number(value)) for code, value in zip(classes, support, strict=True)]
    table = ExplanationTable(("class", model.measure), rows, classes, (place,))
    verdict = f"{names[winner]}, {model.measure} {number(support[place])}"
    story = by_threshold(model, support, names)
    story = story or f"{names[winner]} has the highest {model.measure}."
    return Explanation(point, winner, verdict, story, (table,))


def suggestions(name: str, data: Dataset) -> tuple[Any, ...]:
    """Values of a parameter that are worth trying on this data."""
    param = PARAMS[name]
    if param.type in (str, bool, tuple):
        return param.suggested or tuple(param.choices) or (False, True)
    along = np.geomspace if param.log else np.linspace
    values = param.suggested or [param.type(float(f"{x:.2g}")) for x in along(*param.slider, 6)]
    most = param.worth(data.samples, data.features)
    return tuple(dict.fromkeys(value for value in values if value <= most))
