"""Why a model predicts what it does at one point of the plane, in actual numbers."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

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


def number(value: float) -> str:
    """Three or four digits, with a proper minus sign."""
    fixed = value == 0 or 0.005 <= abs(value) < 1000
    return (f"{value + 0.0:.2f}" if fixed else f"{value:.2g}").replace("-", "−")
