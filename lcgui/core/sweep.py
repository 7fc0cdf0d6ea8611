"""Trying every value of one parameter, or every pair of values of two."""

import itertools
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from lcgui.core import models, preprocess, scores, settings_text
from lcgui.core.cells import Cell, score_cells
from lcgui.core.errors import LcguiError
from lcgui.core.folds import Folds
from lcgui.core.params import PARAMS, Settings
from lcgui.core.problem import Problem
from lcgui.core.tasks import Task, relay

MOST_CELLS = 10_000

Axes = Mapping[str, Sequence[Any]]
"""For each parameter that varies, its values."""

_SUGGESTIONS: Axes = {
    "k": (1, 3, 5, 7, 9, 15, 21, 31, 51, 101),
    "rounds": (1, 2, 5, 10, 15, 20),
    "step_size": (0.001, 0.003, 0.01, 0.03, 0.1, 0.3, 1.0, 3.0),
    "iterations": (10, 20, 50, 100, 200, 500, 1000, 2000),
    "lam": (1e-6, 1e-5, 1e-4, 1e-3, 0.01, 0.1, 1.0, 10.0),
    "batch_size": (1, 4, 16, 64, 256),
    "degree": (1, 2, 3, 4, 5, 6),
    "standardize": (False, True),
    "seed": (0, 1, 2, 3, 4),
}


@dataclass(frozen=True, eq=False)
class Sweep:
    """A sweep, finished or so far."""

    axes: Axes
    folds: Folds
    score: str
    cells: tuple[Cell, ...]
    """In the order of nested loops over `axes`."""

    def params(self, cell: Cell) -> dict[str, Any]:
        return {name: getattr(cell.settings, name) for name in self.axes}

    @cached_property
    def means(self) -> np.ndarray:
        """With one dimension for each axis. NaN where there is no score."""
        means = [cell.mean(self.score) for cell in self.cells]
        return np.reshape(means, [len(values) for values in self.axes.values()])

    @cached_property
    def stds(self) -> np.ndarray:
        return np.reshape([cell.std(self.score) for cell in self.cells], self.means.shape)

    @cached_property
    def best(self) -> Cell | None:
        """The first of the best, among the cells that have been scored on the most folds."""
        scored = [cell for cell in self.cells if not np.isnan(cell.mean(self.score))]
        return max(
            scored,
            key=lambda cell: (len(cell.folds), round(cell.mean(self.score), 12)),
            default=None,
        )

    @property
    def verdict(self) -> str:
        if (best := self.best) is None:
            return next((cell.message for cell in self.cells if cell.failed), "No score yet.")
        score = f"{scores.TITLES[self.score]} {best.mean(self.score):.3f}"
        if len(best.folds) > 1:
            score += f" ± {best.std(self.score):.3f}"
        if len(best.folds) < len(self.folds.pairs):
            score += f" on {len(best.folds)} of {len(self.folds.pairs)} folds"
        flag = f" ({best.remark})" if best.remark else ""
        return f"Best: {settings_text.values_text(self.params(best))}, with {score}{flag}."

    def table(self) -> tuple[list[str], list[list[Any]]]:
        """A header and a row for each cell, for export."""
        title = scores.TITLES[self.score]
        header = [PARAMS[name].title for name in self.axes]
        header += [f"mean {title}", f"deviation of {title}", "folds scored", "status", "message"]
        return header, [
            [
                *self.params(cell).values(),
                cell.mean(self.score),
                cell.std(self.score),
                len(cell.values(self.score)),
                cell.remark or (cell.status if cell.folds else "not run"),
                cell.message,
            ]
            for cell in self.cells
        ]


def parse_values(name: str, text: str) -> tuple[Any, ...]:
    """Values as they are typed, split by commas or spaces. Repeats count once."""
    words = text.replace(",", " ").replace(";", " ").split()
    if not words:
        raise LcguiError(f"Give some values of {PARAMS[name].title}, split by commas.")
    return tuple(dict.fromkeys(PARAMS[name].parse(word) for word in words))


def suggestions(name: str, problem: Problem, model: str) -> tuple[Any, ...]:
    """Values worth trying on this data."""
    if name == "solver":
        return tuple(solver for solver in models.learner(model).solvers if solver != "auto")
    data, most = problem.data, math.inf
    if name == "k":
        most = max(data.samples // 3, 3)
    elif name == "degree":
        most = preprocess.max_degree(data.samples, data.features)
        # What merely fits in memory can still take hours.
        most = min(most, 6 if data.features <= 4 else 3 if data.features <= 15 else 2)
    if name in _SUGGESTIONS:
        return tuple(value for value in _SUGGESTIONS[name] if value <= most)
    return tuple(PARAMS[name].choices)


def candidates(settings: Settings, axes: Axes) -> list[Settings]:
    """Every combination. A parameter that would change nothing is refused."""
    if not 1 <= len(axes) <= 2:
        raise LcguiError(f"A sweep varies one or two parameters, not {len(axes)}.")
    if (size := math.prod(map(len, axes.values()))) > MOST_CELLS:
        raise LcguiError(f"The sweep has {size:,} cells; lcgui takes at most {MOST_CELLS:,}.")
    combined = [
        replace(settings, **dict(zip(axes, values, strict=True)))
        for values in itertools.product(*axes.values())
    ]
    used = {"model"}.union(*map(settings_text.in_use, combined))
    for name in axes:
        if name not in used:
            blamed = "solver" if name in models.learner(settings.model).params else "model"
            choice = settings_text.value_text(blamed, getattr(settings, blamed))
            raise LcguiError(
                f"With the {blamed} {choice}, the {PARAMS[name].title} changes nothing. "
                f"Choose another {blamed}, or another parameter."
            )
    return combined


def sweep(folds: Folds, settings: Settings, axes: Axes, score: str | None = None) -> Task[Sweep]:
    """Score each combination on every fold. The default score is `scores.main_score`."""
    empty = Sweep(axes, folds, score or scores.main_score(folds.positive), ())
    cells = yield from relay(
        score_cells(folds, candidates(settings, axes)),
        lambda now: replace(now, partial=replace(empty, cells=now.partial)),
    )
    return replace(empty, cells=cells)
