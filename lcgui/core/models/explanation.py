"""Why a model predicts what it does at one point of the plane, in actual numbers."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from lcgui.core.models.fitted import Model

MOST_LISTED = 500


@dataclass(frozen=True)
class Table:
    header: tuple[str, ...]
    rows: Sequence[tuple[str, ...]]
    codes: list[int]
    """The class that each row is about."""
    bold: tuple[int, ...] = ()


@dataclass(frozen=True, eq=False)
class Neighbourhood:
    points: np.ndarray
    """(k, 2) nearest first."""
    codes: np.ndarray
    reach: np.ndarray
    """(2,) how far the circle or diamond through the kth extends along each axis."""
    metric: str


@dataclass(frozen=True, eq=False)
class Explanation:
    point: np.ndarray
    predicted: int
    verdict: str
    """A few words, for beside the pointer."""
    story: str
    tables: tuple[Table, ...]
    neighbourhood: Neighbourhood | None = None


def by_threshold(model: Model, support: np.ndarray, names: list[str]) -> str:
    """How the model's threshold decided, from one sample's support; empty if it has none."""
    if (cutoff := model.cutoff) is None:
        return ""
    names, measure = [names[code] for code in model.classes], model.measure
    value = float(support[cutoff.place])
    winner = names[int(cutoff.places(support[cutoff.place]))]
    reached = value >= cutoff.level
    shown = (f"{value:.{digits}g}" for digits in range(3, 18))
    figure = next(text for text in shown if (float(text) >= cutoff.level) == reached)
    comparison = f"{figure}, {'at least' if reached else 'below'} the threshold of {cutoff.level}"
    comparison = comparison.replace(" -", " −").replace("-", "−", figure.startswith("-"))
    return f"The {measure} for {names[cutoff.place]} is {comparison}, so this is {winner}."


def number(value: float) -> str:
    """Three or four digits, with a proper minus sign."""
    fixed = value == 0 or 0.005 <= abs(value) < 1000
    return (f"{value + 0.0:.2f}" if fixed else f"{value:.2g}").replace("-", "−")
