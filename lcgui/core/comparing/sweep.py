"""Trying every value of one parameter, or every pair of values of two."""

import itertools
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any, Literal

import numpy as np

from lcgui.core.base.errors import LcguiError
from lcgui.core.base.tasks import Task, relay
from lcgui.core.comparing.cross_validation import Cell, score_cells, shared_runs
from lcgui.core.comparing.folds import Folds, Protocol
from lcgui.core.data import scores
from lcgui.core.data.dataset import Dataset
from lcgui.core.learning import registry, settings_text
from lcgui.core.learning.declaration import Size
from lcgui.core.learning.settings import PARAMS, Settings

MOST_CELLS = 2_500
QUICK_SECONDS = 2

Value = bool | int | float | str | tuple[int, ...] | None
Axes = Mapping[str, Sequence[Any]]
"""The values of each parameter that varies."""


@dataclass(frozen=True, eq=False)
class Sweep:
    """A sweep, finished or so far."""

    axes: dict[str, tuple[Value, ...]]
    folds: Protocol
    score: str
    cells: tuple[Cell, ...]
    """The cells, in the order of nested loops over `axes`."""

    def __post_init__(self) -> None:
        """Check the cells, since they may come from a damaged project."""
        fits = 1 <= len(self.axes) <= 2 and self.axes.keys() <= PARAMS.keys()
        size = math.prod(map(len, self.axes.values()))
        if not (fits and 0 < size == len(self.cells) and self.score in scores.ALL):
            raise LcguiError("A sweep is damaged: its cells do not match its values.")
        for name, values in self.axes.items():
            for value in values:
                PARAMS[name].checked(value)

    def params(self, cell: Cell) -> dict[str, Any]:
        return {name: getattr(cell.settings, name) for name in self.axes}

    @cached_property
    def means(self) -> np.ndarray:
        """The mean scores, with one dimension for each axis. NaN where there is no score."""
        means = [cell.mean(self.score) for cell in self.cells]
        return np.reshape(means, [len(values) for values in self.axes.values()])

    @cached_property
    def stds(self) -> np.ndarray:
        return np.reshape([cell.std(self.score) for cell in self.cells], self.means.shape)

    @cached_property
    def best(self) -> Cell | None:
        return best_cell(self.cells, self.score)

    @cached_property
    def beats_baseline(self) -> bool | None:
        """Whether the best cell leads the baseline beyond noise. None if that is unknown."""
        if self.best is None:
            return None
        return self.folds.beats_baseline(self.best.values(self.score), self.score)

    @property
    def winner(self) -> Cell | None:
        return None if self.beats_baseline is False else self.best

    @property
    def verdict(self) -> str:
        if (best := self.best) is None:
            return next((cell.message for cell in self.cells if cell.failed), "No score yet.")
        score = f"{best.mean(self.score):.3f}"
        if len(best.folds) > 1:
            score += f" ± {best.std(self.score):.3f}"
        if self.winner is None:
            return self.folds.no_winner("No setting", self.score, score)
        if len(best.folds) < len(self.folds.sizes):
            score += f" on {len(best.folds)} of {len(self.folds.sizes)} folds"
        flag = f" ({best.remark})" if best.remark else ""
        values = settings_text.values_text(self.params(best))
        return f"Best: {values}, with {scores.TITLES[self.score]} {score}{flag}."

    @property
    def baseline(self) -> str:
        return self.folds.baseline_text(self.score)

    @property
    def heading(self) -> str:
        """The model, what stays fixed, and the split."""
        fixed = settings_text.title(self.cells[0].settings, without=self.axes)
        return f"{fixed} by {self.folds.description}"

    @property
    def failure_note(self) -> str:
        """A sentence on how many cells went wrong, with the first one's message."""
        bad = [cell for cell in self.cells if cell.failed] or [
            cell for cell in self.cells if cell.remark
        ]
        if not bad:
            return ""
        more = f" (and {len(bad) - 1} more)" if len(bad) > 1 else ""
        return f"At {settings_text.values_text(self.params(bad[0]))}{more}: {bad[0].message}"

    def table(self) -> tuple[list[str], list[list[Any]]]:
        """Return a header and a row for each cell, for export."""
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


def best_cell(cells: Sequence[Cell], score: str) -> Cell | None:
    """Return the best cell among those scored on the most folds. Ties go to the first."""
    scored = [cell for cell in cells if not np.isnan(cell.mean(score))]
    return max(
        scored, key=lambda cell: (len(cell.folds), round(cell.mean(score), 12)), default=None
    )


def parse_values(name: str, text: str) -> tuple[Any, ...]:
    """Parse typed values, separated by commas or spaces. Repeats count once."""
    words = text.replace(",", " ").replace(";", " ").split()
    if not words:
        raise LcguiError(f"Give some values of {PARAMS[name].title}, separated by commas.")
    captioned = {caption.lower(): value for value, caption in PARAMS[name].choices.items()}
    values = (PARAMS[name].parse(captioned.get(word.lower(), word)) for word in words)
    return tuple(dict.fromkeys(values))


def suggestions(name: str, data: Dataset, model: str) -> tuple[Any, ...]:
    """Return the values that are worth trying on this data."""
    if name == "solver":
        return registry.learner(model).solvers
    return PARAMS[name].suggestions(data)


def is_quick(data: Dataset, combined: Sequence[Settings], folds: int) -> bool:
    """Whether scoring these settings is little enough work to start automatically."""
    runs, size = shared_runs(combined), Size.of(data)
    seconds = sum(registry.learner(run.model).seconds(run, size) for run in runs)
    return seconds * folds < QUICK_SECONDS


def spacing(values: Sequence[Any]) -> Literal["linear", "log"] | None:
    """Choose the scale of an axis for some values. None if they are not numbers that fit on one."""
    if len(values) < 2 or any(type(value) not in (int, float) for value in values):
        return None
    above_zero = [value for value in values if value > 0]
    if max(above_zero) < 25 * min(above_zero):
        return "linear"
    return "log" if len(above_zero) == len(values) else None


def candidates(settings: Settings, axes: Axes) -> list[Settings]:
    """Return the settings for every combination. Refuse a parameter that would change nothing."""
    if not 1 <= len(axes) <= 2:
        raise LcguiError(f"A sweep varies one or two settings, not {len(axes)}.")
    if (size := math.prod(map(len, axes.values()))) > MOST_CELLS:
        raise LcguiError(
            f"The sweep has {size:,} combinations of values; lcgui takes at most {MOST_CELLS:,}."
        )
    combined = [
        replace(settings, **dict(zip(axes, values, strict=True)))
        for values in itertools.product(*axes.values())
    ]
    used = {"model"}.union(*map(settings_text.in_use, combined))
    for name in axes:
        if name not in used:
            blamed = "solver" if name in registry.learner(settings.model).params else "model"
            choice = settings_text.value_text(blamed, getattr(settings, blamed))
            raise LcguiError(
                f"With the {blamed} {choice}, the {PARAMS[name].title} changes nothing. "
                f"Choose another {blamed}, or vary another setting."
            )
    return combined


def sweep(folds: Folds, settings: Settings, axes: Axes, score: str | None = None) -> Task[Sweep]:
    """Score each combination on every fold. The default score is `scores.main_score`."""
    folds = replace(folds, ranked=score in scores.RANKING)
    with_cells = partial(
        Sweep,
        {name: tuple(values) for name, values in axes.items()},
        folds.protocol,
        score or scores.main_score(folds.data.counts),
    )
    scoring = score_cells(folds, candidates(settings, axes))
    return with_cells(
        (yield from relay(scoring, lambda now: replace(now, partial=with_cells(now.partial))))
    )
